"""Everything that a run has paid for, in SQLite, written as it arrives.

Values are JSON and are checked against their types when read, so a store from somebody else is
only ever data.
"""

import json
import sqlite3
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from agents.providers.base import Reply
from engine.candidate import Candidate
from engine.errors import EngineError, InputError
from engine.runs.folder import STORE, claimed
from engine.scoring.jobs import Outcome, Root, Scorer, Target

FORMAT = 1
_TABLES = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE replies (candidate INTEGER, call INTEGER, prompt TEXT, node TEXT, value TEXT,"
    " input_tokens INTEGER, output_tokens INTEGER, PRIMARY KEY (candidate, call, prompt))",
    "CREATE TABLE candidates (id INTEGER PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE roots (instance TEXT, lp TEXT, value TEXT, PRIMARY KEY (instance, lp))",
    "CREATE TABLE dives (scorer TEXT, instance TEXT, lp TEXT, value TEXT,"
    " PRIMARY KEY (scorer, instance, lp)) WITHOUT ROWID",
)
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")

Value = TypeVar("Value")
ReplyKey = tuple[int, int, str]
"""The candidate, which of its calls, and a digest of the prompt."""


class Store:
    """A context manager, for one thread."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / STORE
        with ExitStack() as held:
            held.enter_context(claimed(folder))
            try:
                self._db = sqlite3.connect(self._path, isolation_level=None)
            except sqlite3.Error as error:
                raise EngineError(f"cannot open {self._path}: {error}") from error
            held.callback(self._db.close)
            self._prepare()
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def fact(self, name: str, kind: type[Value]) -> Value | None:
        return self._get(kind, "facts WHERE name = ?", name)

    def set_fact(self, name: str, value: Any) -> None:
        self._sql("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def reply(self, key: ReplyKey) -> Reply | None:
        return self._get(Reply, "replies WHERE (candidate, call, prompt) = (?, ?, ?)", *key)

    def add_reply(self, key: ReplyKey, node: str, reply: Reply) -> None:
        tokens = reply.input_tokens, reply.output_tokens
        # Any commit outlives the engine. One that was paid for must outlive a power cut too.
        self._sql(f"PRAGMA synchronous = {'FULL' if any(tokens) else 'NORMAL'}")
        self._put("replies", *key, node, json.dumps(asdict(reply)), *tokens)
        self._sql("PRAGMA synchronous = NORMAL")

    def usage(self) -> list[tuple[str, int, int, int]]:
        """For each node: replies, input tokens and output tokens."""
        totals = "count(*), total(input_tokens), total(output_tokens)"
        rows = self._sql(f"SELECT node, {totals} FROM replies GROUP BY node")
        return [(node, calls, int(read), int(written)) for node, calls, read, written in rows]

    def candidate(self, number: int) -> Candidate | None:
        return self._get(Candidate, "candidates WHERE id = ?", number)

    def add_candidate(self, candidate: Candidate) -> None:
        self._put("candidates", candidate.id, json.dumps(asdict(candidate)))

    def root(self, target: Target) -> Root | None:
        return self._get(Root, "roots WHERE (instance, lp) = (?, ?)", *_key(target))

    def add_root(self, target: Target, root: Root) -> None:
        self._put("roots", *_key(target), json.dumps(vars(root)))

    def trial(self, target: Target, scorer: Scorer) -> Outcome | None:
        where = "dives WHERE (scorer, instance, lp) = (?, ?, ?)"
        return self._get(Outcome, where, scorer.key, *_key(target))

    def add_trial(self, target: Target, scorer: Scorer, outcome: Outcome) -> None:
        self._put("dives", scorer.key, *_key(target), json.dumps(outcome.facts))

    def has_begun(self) -> bool:
        """Whether there is a reply or a candidate yet."""
        return bool(self._sql("SELECT 1 FROM replies UNION ALL SELECT 1 FROM candidates LIMIT 1"))

    def forget_trials(self) -> None:
        self._sql("DELETE FROM dives")
        self._sql("DELETE FROM roots")

    def _prepare(self) -> None:
        self._sql("PRAGMA trusted_schema = OFF")
        ((version,),) = self._sql("PRAGMA user_version")
        schema = {sql for (sql,) in self._sql("SELECT sql FROM sqlite_master") if sql}
        if version > FORMAT:
            raise InputError(
                f"{self._path} has format {version}, and this Fathom reads up to {FORMAT}; upgrade"
            )
        if (version, schema) not in ((0, set()), (FORMAT, set(_TABLES))):
            raise InputError(f"{self._path} is not a run store, or has been altered")
        self._sql("PRAGMA journal_mode = WAL")
        self._sql("PRAGMA synchronous = NORMAL")
        if not schema:
            for statement in ("BEGIN", *_TABLES, f"PRAGMA user_version = {FORMAT}", "COMMIT"):
                self._sql(statement)

    def _get(self, kind: type[Value], where: str, *key: object) -> Value | None:
        for (text,) in self._sql(f"SELECT value FROM {where}", *key):
            try:
                # `int` refuses NaN and Infinity, which we never write.
                value: Value = _adapter(kind).validate_python(json.loads(text, parse_constant=int))
            except (ValidationError, ValueError, TypeError, RecursionError) as error:
                raise InputError(
                    f"{self._path} is damaged: a record in {where.split()[0]} cannot be read"
                ) from error
            return value
        return None

    def _put(self, table: str, *row: object) -> None:
        self._sql(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", *row)

    def _sql(self, statement: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(statement, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", None) in _DAMAGE:
                raise InputError(f"{self._path} is damaged: {error}") from error
            raise EngineError(
                f"cannot write {self._path}: {error}. Is the disk full? What was stored is "
                "intact, and the same command resumes"
            ) from error


def _key(target: Target) -> tuple[str, str]:
    return target.instance.digest, target.lp


_adapter: Any = cache(TypeAdapter)
