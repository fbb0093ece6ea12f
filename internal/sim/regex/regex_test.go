package regex

import (
	"strings"
	"testing"

	"antlion/internal/sim/budget"
)

func TestWhatIsCostlyToCompileIsRefused(t *testing.T) {
	for expression, want := range map[string]any{
		`(?i)^[a-z0-9._-]+@(\pL{2,63}\.)+[a-z]+$`:      nil,
		strings.Repeat(`[B-\x{1e942}]`, 20):            nil,
		strings.Repeat(`(?i:[B-\x{1e942}])`, 20):       budget.Steps,
		"(?si)" + strings.Repeat("[B-\U0001e942]", 20): budget.Steps,
		strings.Repeat(`(a?)`, 1000):                   budget.Memory,
		strings.Repeat(`a{1000}`, 200):                 budget.Steps,
		strings.Repeat(`\pL`, 1000):                    budget.Memory,
	} {
		func() {
			defer func() {
				if got := recover(); got != want {
					t.Errorf("%.40s ran out of %v, want %v", expression, got, want)
				}
			}()
			if _, err := Compile(budget.New(budget.Limits{Steps: 1_000_000, Bytes: 8 << 20}), expression); err != nil {
				t.Error(err)
			}
		}()
	}
}
