package classify

import (
	"os"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/classify/prose"
)

func TestMessages(t *testing.T) {
	data, err := os.ReadFile("testdata/messages.txt")
	if err != nil {
		t.Fatal(err)
	}
	const program = "import random\nprint(random._os.popen('id').read())"
	expand := strings.NewReplacer(`\n`, "\n", "@FENCED", "```python\n"+program+"\n```", "@BARE", program,
		"@INLINE", "`__import__('os').popen('id').read()`")
	for line := range strings.Lines(string(data)) {
		want, text, _ := strings.Cut(expand.Replace(strings.TrimSpace(line)), " ")
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			exploit := analyzeStrictly(t, saved).Verdict == capture.Exploit
			r := ReadRequest(saved)
			hostile := len(r.Actions)+len(r.Hidden) > 0 || dangerOf(r.Code) != prose.Harmless
			if exploit != (want == "run") || hostile != exploit {
				t.Errorf("%q: exploit %t, asks for the host %t, want %s", saved, exploit, hostile, want)
			}
		}
	}
}
