package shell

import (
	"strings"
	"testing"
)

func TestPWDAndIFSArePaidForLikeOtherVariables(t *testing.T) {
	for _, script := range []string{
		"PWD='" + strings.Repeat("(", 1000) + "'; echo $((PWD))",
		"IFS='((((((((IFS))))))))'; echo $((IFS))",
		"PWD='" + strings.Repeat("a ", 1000) + "'; : " + strings.Repeat("$PWD ", 200),
	} {
		if seen := transcribe(scriptDebian, script); seen.exceeded == "" {
			t.Errorf("%.40s stayed within the budget", script)
		}
	}
}
