"""Messages made of content blocks, which several CLIs print in Anthropic's shape."""

from arena_ls.agents.transcript import Json, Transcript


def read_blocks(transcript: Transcript, record: Json) -> None:
    """Takes an `assistant` record that a model wrote, or a `user` record with tools' results."""
    from_model = record["type"].text == "assistant"
    for block in record["message"]["content"]:
        match block["type"].text:
            case "text" if from_model:
                transcript.said(block["text"].text)
            case "thinking":
                transcript.said(block["thinking"].text, reasoning=True)
            case "tool_use":
                transcript.called(block["name"].text, block["id"].text, block["input"].value)
            case "tool_result":
                content = block["content"]
                text = content.text or "\n".join(part["text"].text for part in content)
                transcript.returned(block["tool_use_id"].text, text)


def read_result(transcript: Transcript, record: Json) -> None:
    """Takes the closing record. A failed run may still call itself a `success`."""
    subtype = record["subtype"].text
    transcript.finished = not record["is_error"] and not subtype.startswith("error")
    if subtype in ("error_max_turns", "error_max_budget_usd"):
        transcript.out_of_turns = True
    elif transcript.finished:
        transcript.good_response()
    else:
        cause, status = cause_in(record), record["api_error_status"].count
        # A failed run's `result` can be what the model said last.
        if not status and transcript.last_words and cause.strip().endswith(transcript.last_words):
            transcript.gave_up(cause)
        else:
            transcript.failed(cause, status)


def cause_in(result: Json) -> str:
    causes = (result["error"]["message"], *result["errors"], result["result"])
    return next((each.text for each in causes if each.text), "")
