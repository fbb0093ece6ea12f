package emulators_test

import (
	"testing"

	"antlion/capture"
	"antlion/emulators/litellm"
	"antlion/internal/text/pyjson"
)

const (
	testCode  = "/guardrails/test_custom_code"
	masterKey = "Authorization: Bearer sk-1234"
)

func guardrail(t testing.TB, code string) string {
	return object(t, "custom_code", code, "test_input", pyjson.Object{})
}

func TestLiteLLMKeys(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for _, field := range []string{"Authorization: bearer sk-1234", "Authorization: Basic sk-1234", "x-litellm-api-key: Bearer sk-1234", "API-Key: sk-1234"} {
		s.get("/models", field).want(t, 200, "gpt-4o")
	}
	for field, message := range map[string]string{
		"Authorization: BEARER sk-1234":   "Malformed API Key",
		"Authorization: Bearer 12345678":  "Received=****, expected",
		"Authorization: Bearer 123456789": "Received=1234****6789, expected",
		"x-api-key: abcdefgh\xE9":         "Received=abcd****fghé, expected",
		"Authorization: Bearer sk-wrong":  "= sk-...rong, Key Hash (Token) =2ab06cfadcdcc1bb1a1ff9edefb028084a837b3ed7b95f97e602b960ee127471. Unable",
	} {
		s.get("/models", field).want(t, 401, message)
	}
	s.get("/models", masterKey, "x-litellm-api-key: sk-other").want(t, 401, `"type":"token_not_found_in_db","param":"key"`)
	s.get("/health/readiness").want(t, 200, `"db":"connected"`)
}

func TestLiteLLMCodeChecks(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for code, want := range map[string]string{
		"os.getcwd()\n# import it":                "violation: import statements are",
		"from a import(b)":                        "violation: from...import statements",
		"x__import__\n(":                          "violation: __import__() is",
		"open(1); exec\u00a0(1)":                  "violation: exec() is",
		"reopen(1); open (1)":                     "violation: open() is",
		"a.__reduce_ex__":                         "violation: __reduce_ex__ access",
		"'sys.' + __class__":                      "violation: __class__ access",
		"a.pickle.b":                              "violation: pickle module access",
		"'éos.x; _dir(1); os .x; important'":      "must define",
		"":                                        "must define",
		"def f():\n def apply_guardrail(): pass":  "must define",
		"apply_guardrail = []":                    "must be a callable",
		"x = 1\nreturn x":                         "'return' outside function (<guardrail>, line 2)",
		"apply_guardrail = lambda *a: allow()":    `"success":true`,
		"if 1:\n def apply_guardrail(*a): return": `"success":true`,
	} {
		s.post(testCode, guardrail(t, code), masterKey).want(t, 200, want)
	}
}

func TestLiteLLMCapturesRefusedCode(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	s.post(testCode, guardrail(t, "a = 1")).want(t, 401, "No api key")
	s.wantSubmitted(capture.EndpointGuardrail, "body.custom_code", "a = 1")
	s.post(testCode, guardrail(t, "b = 2"), masterKey, "Content-Type: text/plain").want(t, 422, "model_attributes_type")
	s.wantSubmitted(capture.EndpointGuardrail, "body.custom_code", "b = 2")
}

func TestLiteLLMInstallsDiffer(t *testing.T) {
	health := func() reply { return start(t, litellm.New, t.TempDir()).get("/health", masterKey) }
	first := health()
	if first.want(t, 200, `"healthy_count":3`); first.body == health().body {
		t.Error("two installs have the same model ids")
	}
}
