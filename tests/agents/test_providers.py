import asyncio
from contextlib import aclosing

import pytest

from agents.providers.anthropic_messages import Anthropic
from agents.providers.base import LLMSettings, ProviderError, Reply, Request, SetupError
from agents.providers.openai_chat import Compatible, OpenAI
from agents.providers.retrying import complete_with_retries
from tests.support.llm_server import INPUT_TOKENS, KEYS, OUTPUT_TOKENS, Raw, Says
from tests.support.scorers import BRIEF

PROVIDERS = {"openai": OpenAI, "anthropic": Anthropic, "compatible": Compatible}
NOW = {"Retry-After": "0"}


def error(message, kind="error"):
    return {"type": "error", "error": {"type": kind, "code": kind, "message": message}}


@pytest.fixture(params=PROVIDERS)
def name(request, monkeypatch):
    for variable, key in KEYS.values():
        monkeypatch.setenv(variable, key)
    return request.param


def ask(server, name, notes=None, **settings):
    async def call():
        llm = LLMSettings(**server.settings(name), **settings)
        async with aclosing(PROVIDERS[name](llm)) as provider:
            request = Request("system", "prompt", BRIEF, (), 0)
            return await complete_with_retries(
                provider, request, [].append if notes is None else notes.append
            )

    return asyncio.run(call())


@pytest.mark.parametrize(
    "says",
    [
        Says("text"),
        Says("text", thinking=True),
        Says(None, thinking=True),
        Says(None),
        Says("half", "truncated"),
        Says(None, "refused"),
    ],
    ids=str,
)
def test_a_completion_is_read_with_its_ending_and_usage(server, name, says):
    server.script.append(says)
    assert ask(server, name) == Reply(says.text or "", INPUT_TOKENS, OUTPUT_TOKENS, says.ending)


PASSING = {
    "429": Raw(429, error("slow down"), NOW),
    "500": Raw(500, error("oops"), NOW),
    "529": Raw(529, error("overloaded", "overloaded_error"), NOW),
    "cut off": Raw(body='{"choices": [', manner="cut"),
    "dripping": Raw(body="{", manner="drip"),
    "error under 200": Raw(body=error("upstream failed")),
    "HTML under 200": Raw(body="<html>Sign in</html>", headers={"Content-Type": "text/html"}),
    "broken JSON": Raw(body='{"choices": ['),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_tried_again(server, name, fault):
    server.script += [PASSING[fault], Says("text")]
    notes = []
    timeout = 4 if fault == "dripping" else 60
    assert ask(server, name, notes, timeout=timeout).text == "text"
    assert (len(server.seen), len(notes)) == (2, 1)


def test_retry_after_is_obeyed(server, name):
    server.script.append(Raw(429, error("slow down"), {"Retry-After": "0.1"}))
    ask(server, name, notes := [])
    assert "again in 0.1 s" in notes[0]


def test_a_wait_beyond_the_deadline_is_not_sat_out(server, name):
    server.script.append(Raw(429, error("slow down"), {"Retry-After": "3600"}))
    with pytest.raises(ProviderError, match="slow down"):
        ask(server, name)
    assert len(server.seen) == 1


def test_retries_end(server, name):
    server.otherwise = lambda _: PASSING["500"]
    with pytest.raises(ProviderError, match="after 3 attempts"):
        ask(server, name, retries=2)
    assert len(server.seen) == 3


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Raw(429, error("You exceeded your quota", "insufficient_quota")), "no credit"),
        (Raw(400, error("Your credit balance is too low")), "no credit"),
        (Raw(402, error("pay")), "no credit"),
        (Raw(401, error("bad key")), "Check the key in .*_API_KEY"),
        (Raw(404, error("no such model")), "llm.model"),
        (Raw(400, error("unsupported value")), "unsupported value.*llm section"),
    ],
)
def test_a_lasting_fault_stops_at_once_with_advice(server, name, fault, advice):
    server.script.append(fault)
    with pytest.raises(ProviderError, match=advice):
        ask(server, name)
    assert len(server.seen) == 1


def test_only_what_is_set_is_sent(server, name):
    ask(server, name)
    ask(server, name, max_tokens=99, effort="low")
    bare, tuned = (seen.body for seen in server.seen)
    required = {"max_tokens", "system"} if name == "anthropic" else set()
    assert bare.keys() == {"model", "messages"} | required
    added = {
        "openai": {"max_completion_tokens": 99, "reasoning_effort": "low"},
        "compatible": {"max_tokens": 99, "reasoning_effort": "low"},
        "anthropic": {"max_tokens": 99, "output_config": {"effort": "low"}},
    }
    assert tuned == bare | added[name]


def test_a_key_goes_only_to_its_own_provider(server, name):
    ask(server, name)
    sent = repr(server.seen)
    assert [provider for provider, (_, key) in KEYS.items() if key in sent] == [name]


def test_a_compatible_server_gets_nothing_meant_for_openai(server, monkeypatch):
    for variable in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{variable}", "private-value")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private-value")
    ask(server, "compatible")
    assert "private-value" not in repr(server.seen)


def test_a_key_that_the_server_quotes_is_not_passed_on(server, name):
    key = KEYS[name][1]
    server.script += [Raw(500, error(key), NOW), Says(f"a {key}"), Raw(401, error(key))]
    reply = ask(server, name, notes := [])
    with pytest.raises(ProviderError) as fault:
        ask(server, name)
    assert key not in f"{reply} {notes} {fault.value}"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_missing_key_is_named_before_any_call(server, provider):
    with pytest.raises(SetupError, match=KEYS[provider][0]):
        ask(server, provider)
    assert not server.seen


def test_a_gateways_parts_and_hidden_reasoning_are_read(server):
    parts = [{"type": "thinking", "thinking": "a draft"}, {"type": "text", "text": "text"}]
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 90}
    server.script.append(Raw(body={"choices": [{"message": {"content": parts}}], "usage": usage}))
    assert ask(server, "compatible") == Reply("text", 10, 80)
