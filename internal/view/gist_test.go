package view

import (
	"strings"
	"testing"
)

func TestGist(t *testing.T) {
	long := strings.Repeat("x", maxGist)
	for body, want := range map[string]string{
		"":                           "",
		"Internal\n  Server Error":   "Internal Server Error",
		`{"detail":"Not Found"}`:     `{"detail":"Not Found"}`,
		"<html><TITLE>Login</title>": "page: Login",
		`{"id":"` + long + `","choices":[{"n":1,"message":{"role":"content","content":"uid=0\n"}}],"cut`:          "uid=0",
		`data: {"delta":{"content":"ro"}}` + "\n\n" + `data: {"delta":{"content":"ot"}}` + "\n\ndata: [DONE]\n\n": "root",
		"event: heartbeat\r\ndata: null\r\n\r\n": "null",
		`data: {"output":{"data":[{"content":"` + long + `"},{"content":"Final answer:"},{"content":"root"}]}}` +
			"\n\n" + `data: {"msg":"close_stream"}`: "Final answer: root",
		"<html>" + long: "a page with no title",
		"data: ]}]":     "]}]",
	} {
		if got := gist([]byte(body)); got != want {
			t.Errorf("gist(%q) = %q, want %q", body, got, want)
		}
	}
}
