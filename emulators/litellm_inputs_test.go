package emulators_test

import (
	"fmt"
	"testing"

	"antlion/emulators/litellm"
)

func TestLiteLLMRefusesImpossibleParameters(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	chat := func(more ...any) reply {
		return s.post("/v1/chat/completions", chatWith(t, "gpt-4o", "hi", more...), masterKey)
	}
	chat("max_tokens", -1).want(t, 400, "Expected a value >= 1, but got -1 instead")
	chat("max_tokens", 1.5).want(t, 400, "expected an integer, but got a decimal")
	chat("temperature", 2.5).want(t, 400, "Expected a value <= 2, but got 2.5 instead")
	chat("temperature", "x").want(t, 400, "expected a decimal, but got a string")
	chat("temperature", 0, "top_p", 1.0, "max_tokens", nil, "n", 1).want(t, 200, "chat.completion")
	s.post("/v1/chat/completions", `{"model":"gpt-4o","messages":[1]}`, masterKey).want(t, 400, "'messages[0]': expected an object")
}

func TestLiteLLMValidatesPaging(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	s.get("/key/list?page=x", masterKey).want(t, 422, `"type":"int_parsing","loc":["query","page"]`)
	s.get("/key/list?size=101", masterKey).want(t, 422, `"msg":"Input should be less than or equal to 100","input":"101","ctx":{"le":100}`)
	s.get("/user/list?page=0", masterKey).want(t, 422, `"ctx":{"ge":1}`)
	s.get("/user/list?page=0").want(t, 401, "No api key")
	s.get("/user/list?page=9223372036854775807&page_size=100", masterKey).want(t, 200, `"users":[],"total":1`)
}

func TestStaticFilesHonourRangesAndDates(t *testing.T) {
	const page = "/ui/login/"
	s := start(t, litellm.New, t.TempDir())
	whole := s.get(page)
	size := len(whole.body)
	for field, want := range map[string][2]int{"0-3": {0, 4}, "5-": {5, size}, "-4": {size - 4, size}, "2-99999999999999999999": {2, size}} {
		r := s.get(page, "Range: bytes="+field)
		if r.status != 206 || r.body != whole.body[want[0]:want[1]] {
			t.Errorf("range %s: got %d %.40q", field, r.status, r.body)
		}
		r.wantField(t, "content-range", fmt.Sprintf("bytes %d-%d/%d", want[0], want[1]-1, size))
	}
	s.get(page, "Range: bytes=999999-").want(t, 416, "")
	s.get(page, "Range: bytes=9-2").want(t, 400, "start must be less than end")
	s.get(page, "Range: bytes=0-3", `If-Range: "old"`).want(t, 200, whole.body)
	s.get(page, "If-Modified-Since: "+whole.header.Get("last-modified")).want(t, 304, "")
	s.get(page, "If-Modified-Since: Mon, 01 Jan 2024 00:00:00 GMT").want(t, 200, whole.body)
}
