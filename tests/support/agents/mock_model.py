"""A scripted model on loopback, which speaks the four APIs that the agent CLIs use.

    python mock_model.py [--file F] [--content TEXT] [--shell CMD] [--log FILE] -- COMMAND...

It serves while COMMAND runs. The first part of a request's path picks what happens, so that one
server plays every part: http://127.0.0.1:8099/ok/v1, /401/v1, and so on.

    ok             calls the CLI's file tool (its shell tool with --shell), then says "Done."
    401, 429, 500  refuses every call, as does 403
    credit, cap    refuses as each API does when the credit is gone, or a spending cap is reached
    limit          refuses with a 429 that lasts for two hours
    nomodel        knows no such model
    overflow       finds the prompt too long
    stall          begins its answer, and never ends it
    late401 ...    answers the first call and refuses the second
    blip           refuses the second call once with a 429, then recovers
    hang           never answers; latehang answers the first call only
    loop           calls a tool for ever
    chatter        does the work, while it talks like a failing provider

With --certificate it is also a proxy that knows one host, https://model.test, which is itself.
A second port, 8098, stands for the rest of the web and serves ANSWER.

The two calls of `ok` bill 3000 input tokens (1200 cached) and 120 output tokens (30 reasoning).
"""

import argparse
import json
import re
import ssl
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT, WEB_PORT = 8099, 8098
HOST = "model.test"
ANSWER = "The answer is 42."
RENEWED = "renewed-0123456789"
# Input, the cached part of it, output, and the reasoning part of that.
FIRST_CALL, SECOND_CALL, SIDE_CALL = (1000, 400, 50, 10), (2000, 800, 70, 20), (7, 0, 3, 0)
CHATTER = (
    "[API Error: 401 Unauthorized]\n"
    "litellm.RateLimitError: RateLimitError: 429 Too Many Requests\n"
    "Attempt 1 failed with status 429. Not logged in."
)
QUOTA = "You exceeded your current quota, please check your plan and billing details."
# By mode and API: the status, the error's type and its message. "" stands for the other APIs.
REFUSALS = {
    "credit": {
        "anthropic": (400, "invalid_request_error", "Your credit balance is too low."),
        "": (429, "insufficient_quota", QUOTA),
    },
    "cap": {
        "anthropic": (
            400,
            "invalid_request_error",
            "You have reached your specified API usage limits.",
        ),
        "openai_responses": (429, "usage_limit_reached", "The usage limit has been reached"),
        "gemini": (429, "RESOURCE_EXHAUSTED", "Your project has exceeded its spending cap."),
        "": (402, "payment_required", "Insufficient credits."),
    },
    "limit": {"": (429, "rate_limit_error", "Rate limit reached. Please try again in 2h0m0s.")},
    "nomodel": {
        "anthropic": (404, "not_found_error", "model: mock"),
        "gemini": (404, "NOT_FOUND", "models/mock is not found for API version v1beta."),
        "": (404, "model_not_found", "The model `mock` does not exist."),
    },
    "overflow": {
        "anthropic": (400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000"),
        "gemini": (400, "INVALID_ARGUMENT", "The input exceeds the maximum number of tokens."),
        "": (400, "context_length_exceeded", "This model's maximum context length is 128000."),
    },
}
REFUSAL_HEADERS = {
    "cap": {"x-codex-rate-limit-reached-type": "workspace_owner_usage_limit_reached"},
    "limit": {"Retry-After": "7200"},
}
WORKING_FOLDER = re.compile(
    r"(?:working directory|<cwd>|workspace directories|working in the directory)[^/]{0,40}"
    r"(/[^\s\\\"<`]+)",
    re.IGNORECASE,
)


def uid(prefix):
    return prefix + uuid.uuid4().hex[:12]


def offered_tools(body):
    """Each declaration by its name, for any of the four APIs."""
    found = {}

    def walk(tools, namespace=None):
        for t in tools or []:
            if "functionDeclarations" in t:
                walk(t["functionDeclarations"])
            elif t.get("type") == "namespace":
                walk(t.get("tools"), t.get("name"))
            else:
                d = t.get("function") or t.get("custom") or t
                if d.get("name"):
                    found[d["name"]] = dict(d, type=t.get("type"), namespace=namespace)

    walk(body.get("tools"))
    if isinstance(body.get("input"), list):
        for item in body["input"]:
            if item.get("type") == "additional_tools":
                walk(item.get("tools"))
    return found


def has_tool_result(x):
    if isinstance(x, list):
        return any(map(has_tool_result, x))
    if not isinstance(x, dict):
        return False
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    if x.get("role") == "tool" or x.get("type") in kinds or "functionResponse" in x:
        return True
    return any(
        has_tool_result(x.get(k)) for k in ("messages", "input", "contents", "content", "parts")
    )


def pick_call(tools, path, text, shell):
    """The tool and its arguments, which are plain text for a free-form tool."""
    patch = "*** Begin Patch\n*** Add File: {}\n{}*** End Patch\n".format(
        path, "".join("+" + line + "\n" for line in text.splitlines())
    )
    cmd = shell or f"apply_patch <<'PATCH'\n{patch}PATCH"
    edits = {
        "Write": {"file_path": path, "content": text},
        "write_file": {"file_path": path, "content": text},
        "write": {"filePath": path, "content": text},
        "create": {"path": path, "file_text": text},
        "apply_patch": patch
        if tools.get("apply_patch", {}).get("type") == "custom"
        else {"patchText": patch},
    }
    if not shell and "Bash" in tools:  # Claude Code --bare offers no Write
        edits["Edit"] = {"file_path": path, "old_string": "", "new_string": text}
    if not shell and "run_shell_command" in tools:  # nor does Qwen Code --bare offer write_file
        edits["edit"] = {"file_path": path, "old_string": "", "new_string": text}
    js = (
        "tools.exec_command({})".format(json.dumps({"cmd": cmd}))
        if shell
        else f"tools.apply_patch({json.dumps(patch)})"
    )
    shells = {
        "exec_command": {"cmd": cmd},
        "shell_command": {"command": cmd},
        "exec": f"text(JSON.stringify(await {js}))",
        **{
            n: {"command": cmd, "description": "run"} for n in ("Bash", "bash", "run_shell_command")
        },
    }
    for name, args in {**({} if shell else edits), **shells}.items():
        if name in tools:
            return name, args
    return None


def plan(body, mode, script):
    """The text, the tool call and the usage to answer with."""
    raw = json.dumps(body)
    last_words = CHATTER if mode == "chatter" else "Done."
    if has_tool_result(body) and mode != "loop":
        return last_words, None, SECOND_CALL
    folder = WORKING_FOLDER.search(raw)
    path = f"{folder[1]}/{script.file}" if folder else script.file
    shell = f"echo {uid('turn-')} >> turns.txt" if mode == "loop" else script.shell
    if call := pick_call(offered_tools(body), path, script.content, shell):
        return None, call, FIRST_CALL
    # Aider offers no tools, and reads edits from the text.
    if "*SEARCH/REPLACE" in raw:
        edit = f"<<<<<<< SEARCH\n=======\n{script.content}>>>>>>> REPLACE\n"
        return f"{script.file}\n```\n{edit}```\n\n{last_words}\n", None, FIRST_CALL
    if "*file listing*" in raw:
        return f"{script.file}\n```\n{script.content}```\n\n{last_words}\n", None, FIRST_CALL
    if body.get("generationConfig", {}).get("responseMimeType") == "application/json":
        return (
            json.dumps(
                {
                    "reasoning": "mock",
                    "next_speaker": "user",
                    "model_choice": "flash",
                    "complexity_reasoning": "mock",
                    "complexity_score": 10,
                }
            ),
            None,
            SIDE_CALL,
        )
    return "Mock title", None, SIDE_CALL


def error_body(api, code, message, kind, openai_code, google_status):
    if api == "gemini":
        return {"error": {"code": code, "message": message, "status": google_status}}
    if api == "anthropic":
        return {"type": "error", "error": {"type": kind, "message": message}}
    return {"error": {"message": message, "type": kind, "code": openai_code, "param": None}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    stalls = False

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # CLIs drop the connections that they kept alive.
            super().handle()

    def record(self, body):
        if log := self.server.script.log:
            keys = [self.headers[h] for h in ("authorization", "x-api-key", "x-goog-api-key")]
            entry = {"at": time.time(), "path": self.path, "key": " ".join(filter(None, keys))}
            with self.server.lock, log.open("a", encoding="utf-8") as file:
                file.write(json.dumps({**entry, "body": body}) + "\n")

    def send(self, code, data, ctype="application/json", headers=()):
        data = (data if isinstance(data, str) else json.dumps(data)).encode()
        self.send_response(code)
        self.send_header("Content-Type", ctype)
        self.send_header("Content-Length", str(len(data)))
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        if self.stalls:
            self.wfile.write(b"\n\n".join(data.split(b"\n\n")[:3]) + b"\n\n")
            time.sleep(3600)
        if self.command != "HEAD":
            self.wfile.write(data)

    def sse(self, events, named=False, tail=""):
        self.send(
            200,
            "".join(
                ("event: {}\n".format(e["type"]) if named else "") + f"data: {json.dumps(e)}\n\n"
                for e in events
            )
            + tail,
            "text/event-stream",
        )

    def do_CONNECT(self):
        if self.path != f"{HOST}:443" or not self.server.script.certificate:
            return self.send(403, {"error": {"message": "not mocked"}})
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.server.script.certificate)
        self.close_connection = True
        with suppress(OSError), context.wrap_socket(self.connection, server_side=True) as tunnel:
            Handler(tunnel, self.client_address, self.server)
        return None

    def do_GET(self):
        if self.server.server_port == WEB_PORT:
            return self.send(200, ANSWER, "text/plain")
        if self.path.split("?")[0].endswith("/models"):
            return self.send(
                200,
                {"object": "list", "data": [{"id": "mock-model", "object": "model"}], "models": []},
            )
        self.send(426 if self.headers.get("Upgrade") else 404, {"error": {"message": "not mocked"}})
        return None

    do_HEAD = do_GET

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length") or 0))
        out = b""
        while True:
            n = int(self.rfile.readline(), 16)
            out += self.rfile.read(n + 2)[:n]
            if not n:
                return out

    def do_POST(self):
        try:
            body = json.loads(self.read_body() or b"{}")
        except ValueError:
            return self.send(400, {"error": {"message": "body is not JSON"}})
        self.record(body)
        path = self.path.split("?")[0]
        if path == "/oauth/token":
            return self.send(200, {"access_token": RENEWED, "refresh_token": f"{RENEWED}-refresh"})
        if path.endswith(("count_tokens", ":countTokens")):
            return self.send(200, {"input_tokens": 100, "totalTokens": 100})
        api = (
            "gemini"
            if path.lower().endswith("generatecontent")
            else {
                "responses": "openai_responses",
                "completions": "chat",
                "messages": "anthropic",
            }.get(path.rsplit("/")[-1])
        )
        if not api:
            return self.send(404, {"error": {"message": "not mocked"}})
        mode = path.split("/")[1]
        if mode.startswith("late"):
            mode = mode.removeprefix("late") if has_tool_result(body) else "ok"
        if mode == "blip" and has_tool_result(body) and self.server.blips.acquire(blocking=False):
            mode = "429"
        if mode == "hang":
            return time.sleep(3600)
        if mode in REFUSALS:
            return self.refuse(api, mode)
        self.stalls = mode == "stall"
        if mode.isdigit():
            return self.fail(api, int(mode))
        return getattr(self, api)(body, *plan(body, mode, self.server.script))

    def fail(self, api, code):
        msg, kind, oai, status = {
            401: (
                "Invalid API key (mock)",
                "authentication_error",
                "invalid_api_key",
                "UNAUTHENTICATED",
            ),
            403: ("No API key (mock)", "permission_error", "invalid_api_key", "PERMISSION_DENIED"),
            429: (
                "Rate limit reached (mock)",
                "rate_limit_error",
                "rate_limit_exceeded",
                "RESOURCE_EXHAUSTED",
            ),
            500: ("Internal error (mock)", "api_error", "server_error", "INTERNAL"),
        }[code]
        self.send(code, error_body(api, code, msg, kind, oai, status))

    def refuse(self, api, mode):
        code, kind, message = REFUSALS[mode].get(api) or REFUSALS[mode][""]
        body = error_body(api, code, message, kind, kind, kind)
        self.send(code, body, headers=REFUSAL_HEADERS.get(mode, {}).items())

    def openai_responses(self, body, text, call, u):
        if not call:
            item = {
                "type": "message",
                "id": uid("msg_"),
                "role": "assistant",
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            }
            empty, delta = (
                {"content": []},
                {"type": "response.output_text.delta", "content_index": 0, "delta": text},
            )
        else:
            custom = isinstance(call[1], str)
            key, value = ("input", call[1]) if custom else ("arguments", json.dumps(call[1]))
            item = {
                "type": "custom_tool_call" if custom else "function_call",
                "id": uid("fc_"),
                "call_id": uid("call_"),
                "name": call[0],
                key: value,
            }
            if offered_tools(body)[call[0]]["namespace"]:
                item["namespace"] = offered_tools(body)[call[0]]["namespace"]
            empty, delta = (
                {key: ""},
                {"type": "response.{}_{}.delta".format(item["type"], key), "delta": value},
            )
        item["status"] = "completed"
        head = {
            "id": uid("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "model": body.get("model"),
        }
        done = dict(
            head,
            status="completed",
            output=[item],
            usage={
                "input_tokens": u[0],
                "input_tokens_details": {"cached_tokens": u[1]},
                "output_tokens": u[2],
                "output_tokens_details": {"reasoning_tokens": u[3]},
                "total_tokens": u[0] + u[2],
            },
        )
        if not body.get("stream"):
            return self.send(200, done)
        events = [
            {"type": "response.created", "response": dict(head, status="in_progress", output=[])},
            {
                "type": "response.output_item.added",
                "output_index": 0,
                "item": {**item, **empty, "status": "in_progress"},
            },
            dict(delta, item_id=item["id"], output_index=0),
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": done},
        ]
        if not call:
            events.insert(
                2,
                {
                    "type": "response.content_part.added",
                    "item_id": item["id"],
                    "output_index": 0,
                    "content_index": 0,
                    "part": {"type": "output_text", "text": "", "annotations": []},
                },
            )
        self.sse([dict(e, sequence_number=i) for i, e in enumerate(events)], named=True)
        return None

    def chat(self, body, text, call, u):
        msg = {"role": "assistant", "content": text}
        if call:
            args = {"input": call[1]} if isinstance(call[1], str) else call[1]
            msg["tool_calls"] = [
                {
                    "index": 0,
                    "id": uid("call_"),
                    "type": "function",
                    "function": {"name": call[0], "arguments": json.dumps(args)},
                }
            ]
        finish = "tool_calls" if call else "stop"
        usage = {
            "prompt_tokens": u[0],
            "prompt_tokens_details": {"cached_tokens": u[1]},
            "completion_tokens": u[2],
            "completion_tokens_details": {"reasoning_tokens": u[3]},
            "total_tokens": u[0] + u[2],
        }
        head = {"id": uid("chatcmpl-"), "created": int(time.time()), "model": body.get("model")}
        if not body.get("stream"):
            return self.send(
                200,
                dict(
                    head,
                    object="chat.completion",
                    usage=usage,
                    choices=[{"index": 0, "message": msg, "finish_reason": finish}],
                ),
            )
        head["object"] = "chat.completion.chunk"
        self.sse(
            [
                dict(head, choices=[{"index": 0, "delta": msg, "finish_reason": None}]),
                dict(head, choices=[{"index": 0, "delta": {}, "finish_reason": finish}]),
                dict(head, choices=[], usage=usage),
            ],
            tail="data: [DONE]\n\n",
        )
        return None

    def anthropic(self, body, text, call, u):
        block = (
            {"type": "tool_use", "id": uid("toolu_"), "name": call[0], "input": call[1]}
            if call
            else {"type": "text", "text": text}
        )
        stop = "tool_use" if call else "end_turn"
        usage = {
            "input_tokens": u[0] - u[1],
            "cache_read_input_tokens": u[1],
            "cache_creation_input_tokens": 0,
            "output_tokens": u[2],
        }
        msg = {
            "id": uid("msg_"),
            "type": "message",
            "role": "assistant",
            "model": body.get("model"),
            "content": [block],
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": usage,
        }
        if not body.get("stream"):
            return self.send(200, msg)
        self.sse(
            [
                {
                    "type": "message_start",
                    "message": dict(
                        msg, content=[], stop_reason=None, usage=dict(usage, output_tokens=1)
                    ),
                },
                {
                    "type": "content_block_start",
                    "index": 0,
                    "content_block": {**block, **({"input": {}} if call else {"text": ""})},
                },
                {
                    "type": "content_block_delta",
                    "index": 0,
                    "delta": {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
                    if call
                    else {"type": "text_delta", "text": text},
                },
                {"type": "content_block_stop", "index": 0},
                {
                    "type": "message_delta",
                    "delta": {"stop_reason": stop, "stop_sequence": None},
                    "usage": {"output_tokens": u[2]},
                },
                {"type": "message_stop"},
            ],
            named=True,
        )
        return None

    def gemini(self, body, text, call, u):
        part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
        out = {
            "candidates": [
                {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
            ],
            "modelVersion": self.path.split("/models/")[-1].split(":")[0],
            "responseId": uid("r"),
            "usageMetadata": {
                "promptTokenCount": u[0],
                "cachedContentTokenCount": u[1],
                "thoughtsTokenCount": u[3],
                "candidatesTokenCount": u[2] - u[3],
                "totalTokenCount": u[0] + u[2],
            },
        }
        self.sse([out]) if ":stream" in self.path else self.send(200, out)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--file", default="hello.txt")
    parser.add_argument("--content", default="hello from mock\n")
    parser.add_argument("--shell")
    parser.add_argument("--log", type=Path)
    parser.add_argument("--certificate")
    parser.add_argument("command", nargs="+")
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.script = parser.parse_args()
    server.lock, server.blips = threading.Lock(), threading.Semaphore(1)
    for each in (server, ThreadingHTTPServer(("127.0.0.1", WEB_PORT), Handler)):
        threading.Thread(target=each.serve_forever, daemon=True).start()
    return subprocess.call(server.script.command)


if __name__ == "__main__":
    sys.exit(main())
