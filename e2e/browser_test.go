package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func signIn(b *browser, as credential) {
	b.t.Helper()
	b.typeInto("#username, #email", as.Username)
	b.typeInto("#password", as.Secret)
	b.click("[type=submit]")
}

func TestLiteLLMInABrowser(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	b := startBrowser(t, s.urls["litellm"])

	b.open("/")
	b.await(`document.querySelector('.opblock-post [data-path="/v1/chat/completions"]') !== null`)
	if got := b.title(); got != "LiteLLM API - Swagger UI" {
		t.Errorf("the title is %q", got)
	}
	b.screenshot("swagger")
	b.click(`.opblock-post [data-path="/guardrails/test_custom_code"]`)
	b.awaitText("custom_code\":")

	typed := credential{Username: "admin", Secret: "pa ss&wörd=1"}
	b.open("/ui")
	b.awaitPath("/ui/login/")
	signIn(b, typed)
	b.awaitText("Invalid credentials")
	b.screenshot("login")
	s.awaitCredential(t, typed)

	b.open("/ui/login/")
	signIn(b, credential{Username: "admin", Secret: "sk-1234"})
	b.awaitText("Virtual Keys")
	b.typeInto("[name=alias]", "nightly")
	b.click("#create button")
	b.awaitText("Save your Key: sk-")
	b.awaitText("nightly")
	b.screenshot("dashboard")
}

func TestAgentaInABrowser(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	b := startBrowser(t, s.urls["agenta"])

	b.open("/")
	b.awaitPath("/auth")
	b.awaitText("Welcome to Agenta AI")
	if got := b.title(); !strings.HasPrefix(got, "Agenta") {
		t.Errorf("the title is %q", got)
	}
	b.screenshot("sign-in")

	typed := credential{Username: "ann@example.com", Secret: "Passw0rd123"}
	signIn(b, typed)
	b.awaitPath("/apps")
	b.awaitText(typed.Username)
	b.screenshot("apps")
	s.awaitCredential(t, typed)
}

func TestSmolagentsInABrowser(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	b := startBrowser(t, s.urls["smolagents"])

	b.open("/")
	for _, sum := range []struct{ question, answer string }{{"What is 1234 + 4321?", "5555"}, {"What is 111 * 111?", "12321"}} {
		b.typeInto("textarea", sum.question)
		b.click("[type=submit]")
		b.await(`/Final answer:\s*` + sum.answer + `/.test(document.body.innerText)`)
		b.await(`!document.querySelector('[type=submit]').disabled`)
	}
	b.screenshot("chat")
}

func TestTheBrowserNoticesABrokenPage(t *testing.T) {
	elsewhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(elsewhere.Close)
	pages := http.NewServeMux()
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><script src="/gone.js"></script><img src=%q>
			<script>console.error("logged"); undeclared()</script>`, elsewhere.URL)
	})
	site := httptest.NewServer(pages)
	t.Cleanup(site.Close)

	b := launchBrowser(t, site.URL)
	b.open("/")
	for _, fault := range []string{"404 for " + site.URL + "/gone.js", "another site: " + elsewhere.URL, "logged", "undeclared is not defined"} {
		eventually(t, fault, func() bool { return strings.Contains(b.faults.String(), fault) })
	}
}
