"""A loopback server that speaks OpenAI's and Anthropic's APIs, and fails to a script."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

from tests.support.scorers import scorer

KEYS = {
    "openai": ("OPENAI_API_KEY", "dummy-openai-key-0123456789"),
    "anthropic": ("ANTHROPIC_API_KEY", "dummy-anthropic-key-0123456789"),
    "compatible": ("ENGINE_API_KEY", "dummy-gateway-key-0123456789"),
}
INPUT_TOKENS, OUTPUT_TOKENS = 700, 100


@dataclass
class Says:
    """A completion, in the dialect that was asked for."""

    text: str | None
    ending: str = "complete"
    thinking: bool = False


@dataclass
class Raw:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    manner: str = "whole"
    """Or `cut` in the middle, or `drip` without end."""


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def fenced(code, description="A test formula."):
    return Says(f"Description: {description}\n\n```python\n{code}\n```")


def by_prompt(seen):
    """A valid scorer that depends on the prompt alone."""
    rng = Random(seen.prompt)
    return fenced(scorer(f"candsfrac + {rng.uniform(-1, 1) / 200:.5f} * obj, True"))


class LLMServer:
    def __init__(self):
        self.script = deque()
        self.otherwise = by_prompt
        self.seen = []
        self.most_at_once = self._at_once = 0
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, provider="compatible"):
        url = f"http://127.0.0.1:{self._http.server_port}"
        suffix = "" if provider == "anthropic" else "/v1"
        return {"provider": provider, "model": "test-model", "base_url": url + suffix}

    def overrides(self, provider="compatible"):
        return [f"llm.{key}={value}" for key, value in self.settings(provider).items()]

    def answer(self, seen):
        with self._lock:
            self.seen.append(seen)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            scripted = self.script.popleft() if self.script else None
        answer = scripted or self.otherwise(seen)
        with self._lock:
            self._at_once -= 1
        if isinstance(answer, Says):
            return Raw(body=(_anthropic if "messages" in seen.path else _openai)(answer))
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_):
        """Clients are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.owner.answer(Seen(self.path, headers, body))
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        length = len(content) if raw.manner == "whole" else 10**6
        sent = {"Content-Type": "application/json", "Content-Length": length, **raw.headers}
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in sent.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
            while raw.manner == "drip" and not self.server.owner.closing.wait(0.05):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


def _openai(says):
    message = {"role": "assistant", "content": says.text}
    if says.thinking:
        message["reasoning"] = "def myheurdiving(): a draft"
    if says.ending == "refused":
        message["refusal"] = "I cannot help with that."
    reason = "length" if says.ending == "truncated" else "stop"
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


def _anthropic(says):
    thought = {"type": "thinking", "thinking": "def myheurdiving(): a draft", "signature": "x"}
    blocks = [thought] * says.thinking + [{"type": "text", "text": says.text}] * bool(says.text)
    reasons = {"complete": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
    return {
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": reasons[says.ending],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }
