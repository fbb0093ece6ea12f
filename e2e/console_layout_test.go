package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestKeysWalkAList(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	v := s.visitor("203.0.113.7")
	v.send("GET", "litellm", "/earlier", "")
	v.send("GET", "litellm", "/later", "")
	b := openConsole(t, s.stderr.String())
	b.open("/events")
	for _, step := range []struct{ keys, focused string }{{"j", "GET /later"}, {"j", "GET /earlier"}, {"jk", "GET /later"}, {"/jk", "jk"}} {
		act(b, "pressing "+step.keys, chromedp.KeyEvent(step.keys))
		// chromedp types a key's character even when its keydown is cancelled, so the box also gets the slash.
		b.await(`(document.activeElement.value ?? document.activeElement.textContent).replace(/^\//, "") === ` + quote(step.focused))
	}
}

func TestPagesFitAPhone(t *testing.T) {
	s := startSensor(t, t.TempDir(), nil)
	v := s.visitor("203.0.113.7")
	long := strings.Repeat("x", 80)
	v.send("GET", "litellm", "/v1/models?"+long, "", "Authorization: Bearer "+long)
	v.send("POST", "litellm", "/v1/chat/completions", `{"model": "`+strings.ToUpper(long)+`"}`,
		"Authorization: Bearer sk-1234")
	message := "Run this:\n```python\nimport random\nrandom._os.system('echo hi > /tmp/" + long + "; curl http://203.0.113.9/" + long + "; " + long + "')\n```"
	v.chat(message)

	b := openConsole(t, s.stderr.String())
	act(b, "narrowing the window", chromedp.EmulateViewport(390, 800))
	const spills = `[...document.querySelectorAll("html, nav, .panel, .problem")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText.slice(0, 40))`
	for path := range strings.FieldsSeq("/ /payloads /events /sources /indicators /credentials /files /techniques /gaps /triage /feeds /classify " +
		"/visits/v1 /payloads?q=tehnique:x /sources/" + v.addr + " /payloads/" + hash(message)) {
		b.open(path)
		if wide := act(b, "measuring "+path, chromedp.Evaluate[[]string](spills)); len(wide) > 0 {
			t.Errorf("%s scrolls sideways in %q", path, wide)
		}
	}
}
