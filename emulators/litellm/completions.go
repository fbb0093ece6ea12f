package litellm

import (
	"slices"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/lists"
	"antlion/internal/text/lazyregexp"
	"antlion/internal/text/pyjson"
)

// chatFraming is the number of tokens that a chat's markup adds to its prompt.
const chatFraming = 7

var tokenPattern = lazyregexp.New(`\s*(?:[\pL\pN]{1,8}|\S)`)

// An utterance is a model's reply, in tokens.
type utterance struct {
	tokens []string
	cut    bool // by the request's limit
}

func (call *llmCall) speak() utterance {
	text := call.reply
	if strings.HasPrefix(call.Fields().Object("response_format").Text("type"), "json") {
		text = string(fastapi.OK(pyjson.Obj("response", text)).Body)
	}
	u := utterance{tokens: tokenPattern.FindAllString(text, -1)}
	for _, name := range []string{"max_tokens", "max_completion_tokens"} {
		if limit, ok := call.Fields().Get(name).(int64); ok && limit > 0 && limit < int64(len(u.tokens)) {
			u = utterance{u.tokens[:limit], true}
		}
	}
	return u
}

func (u utterance) text() string { return strings.Join(u.tokens, "") }

func (u utterance) reason(finished, cut string) string {
	if u.cut {
		return cut
	}
	return finished
}

func (call *llmCall) wantsStream() bool { return fastapi.Bool(call.Fields().Get("stream")) }

// envelope returns a function that wraps one choice as OpenAI does.
func (call *llmCall) envelope(idPrefix, object string) func(choice ...any) pyjson.Object {
	id := idPrefix + providerID(29)
	return func(choice ...any) pyjson.Object {
		return pyjson.Obj("id", id, "created", call.Exchange.Time().Unix(), "model", call.model.name, "object", object, "choices", []any{pyjson.Obj(choice...)})
	}
}

func (call *llmCall) withUsage(body pyjson.Object, u utterance) pyjson.Object {
	return slices.Concat(body, pyjson.Obj("usage", pyjson.Obj(
		"completion_tokens", len(u.tokens), "prompt_tokens", call.promptTokens, "total_tokens", call.promptTokens+len(u.tokens))))
}

// streamedChunks adds the usage, in a chunk without choices, for a client that asks for it.
func (call *llmCall) streamedChunks(chunks []pyjson.Object, u utterance) *fastapi.Response {
	if fastapi.Bool(call.Fields().Object("stream_options").Get("include_usage")) {
		chunks = append(chunks, call.withUsage(overlay(chunks[0], pyjson.Obj("choices", []any{})), u))
	}
	return call.streamed(chunks)
}

func chatCompletion(call *llmCall) *fastapi.Response {
	call.promptTokens += chatFraming
	u := call.speak()
	if !call.wantsStream() {
		body := call.envelope("chatcmpl-", "chat.completion")("finish_reason", u.reason("stop", "length"), "index", 0,
			"message", pyjson.Obj("content", u.text(), "role", "assistant"))
		return call.whole(call.withUsage(body, u), len(u.tokens))
	}
	chunk := call.envelope("chatcmpl-", "chat.completion.chunk")
	var chunks []pyjson.Object
	for i, token := range u.tokens {
		delta := pyjson.Obj("content", token)
		if i == 0 {
			delta = pyjson.Obj("content", token, "role", "assistant")
		}
		chunks = append(chunks, chunk("index", 0, "delta", delta))
	}
	chunks = append(chunks, chunk("finish_reason", u.reason("stop", "length"), "index", 0, "delta", pyjson.Object{}))
	return call.streamedChunks(chunks, u)
}

func textCompletion(call *llmCall) *fastapi.Response {
	u, chunk := call.speak(), call.envelope("cmpl-", "text_completion")
	if !call.wantsStream() {
		body := chunk("finish_reason", u.reason("stop", "length"), "index", 0, "text", u.text(), "logprobs", nil)
		return call.whole(call.withUsage(body, u), len(u.tokens))
	}
	chunks := lists.Map(u.tokens, func(token string) pyjson.Object { return chunk("index", 0, "text", token) })
	chunks = append(chunks, chunk("finish_reason", u.reason("stop", "length"), "index", 0, "text", ""))
	return call.streamedChunks(chunks, u)
}

func anthropicMessage(call *llmCall) *fastapi.Response {
	call.promptTokens += chatFraming
	u := call.speak()
	reason := u.reason("end_turn", "max_tokens")
	message := pyjson.Obj("content", []any{pyjson.Obj("text", u.text(), "type", "text")}, "id", "msg_01"+providerID(22), "model", call.model.name,
		"role", "assistant", "stop_reason", reason, "stop_sequence", nil, "type", "message",
		"usage", pyjson.Obj("input_tokens", call.promptTokens, "output_tokens", len(u.tokens), "total_tokens", call.promptTokens+len(u.tokens)))
	if !call.wantsStream() {
		return call.whole(message, len(u.tokens), "model-api-base", "response-cost", "response-duration-ms", "callback-duration-ms",
			"model-group", "attempted-retries", "attempted-fallbacks")
	}
	opening := overlay(message, pyjson.Obj("content", []any{}, "stop_reason", nil, "usage", pyjson.Obj("input_tokens", call.promptTokens, "output_tokens", 1)))
	events := []pyjson.Object{
		pyjson.Obj("type", "message_start", "message", opening),
		pyjson.Obj("type", "content_block_start", "index", 0, "content_block", pyjson.Obj("type", "text", "text", "")),
	}
	for _, token := range u.tokens {
		events = append(events, pyjson.Obj("type", "content_block_delta", "index", 0, "delta", pyjson.Obj("type", "text_delta", "text", token)))
	}
	return call.streamed(append(events,
		pyjson.Obj("type", "content_block_stop", "index", 0),
		pyjson.Obj("type", "message_delta", "delta", pyjson.Obj("stop_reason", reason, "stop_sequence", nil), "usage", pyjson.Obj("output_tokens", len(u.tokens))),
		pyjson.Obj("type", "message_stop")))
}

// providerID returns random letters and digits.
func providerID(length int) string { return mint.Spell(mint.Random(length)) }
