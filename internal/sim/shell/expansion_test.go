package shell

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"antlion/internal/sim/budget"
)

func TestPWDAndIFSArePaidForLikeOtherVariables(t *testing.T) {
	for _, script := range []string{
		"PWD='" + strings.Repeat("(", 1000) + "'; echo $((PWD))",
		"IFS='((((((((IFS))))))))'; echo $((IFS))",
		"PWD='" + strings.Repeat("a ", 1000) + "'; : " + strings.Repeat("$PWD ", 200),
	} {
		if seen := transcribe(Debian, script); seen.exceeded == "" {
			t.Errorf("%.40s stayed within the budget", script)
		}
	}
}

func TestArithmeticBuiltByExpansionIsBounded(t *testing.T) {
	setup := "a=" + strings.Repeat("x", 300) + `; b='` + strings.Repeat(`\x28`, 600) + `'; p='v[$'; q='{b@E}]'; `
	for _, use := range []string{
		"echo $(( ${a//x/(((} ))", "echo $(( 1 + -${b@E} ))", "(( ${b@E} ))", `let "${b@E}"`, "echo ${a:${b@E}}", "echo ${a:1+${b@E}}",
		"v=(1); echo ${v[${b@E}]}", "v[${b@E}]=1", "echo $(( $p$q ))", "[[ ${b@E} -eq 1 ]]",
	} {
		if seen := transcribe(Debian, inShell("bash", setup+use)); seen.exceeded != budget.Depth {
			t.Errorf("%s: exceeded %q, printed %.80q", use, seen.exceeded, seen.printed)
		}
	}
	const ordinary = `n=1,200; v=(4 5); declare -A m; m[k1]=7; for i in 0 1; do echo $(( ${n//,/} + ${v[${i}]} + ${u:-1}$i )); done; echo ${m[k$i]} $((v[${i}]++))`
	if got := transcribe(Debian, inShell("bash", ordinary)).printed; got != "1214\n1216\n7 5\n" {
		t.Errorf("ordinary arithmetic printed %q", got)
	}
}

func TestRedirectedOutputOutlivesTheBudget(t *testing.T) {
	for _, script := range []string{
		"{ echo a; while :; do :; done; } > f",
		"while :; do echo a; done >> f",
		"exec > f; yes",
		"(echo a; while :; do :; done) > f &",
	} {
		if seen := transcribe(Debian, script); !slices.Equal(seen.evidence, []string{"/tmp/f"}) {
			t.Errorf("%s left %q", script, seen.evidence)
		}
	}
}

func TestEveryRegularExpressionIsPaidFor(t *testing.T) {
	for name, setup := range map[string]string{
		"groups":  `r="(a?)"; for i in $(seq 10); do r=$r$r; done; `,
		"repeats": `r="a{999}"; for i in $(seq 8); do r=$r$r; done; `,
	} {
		for _, use := range []string{`[[ a =~ $r ]]`, `pgrep "$r"`, `echo a | grep -E "$r"`,
			`echo a | sed -E "s/$r//"`} {
			if seen := transcribe(Debian, inShell("bash", setup+use)); seen.exceeded == "" {
				t.Errorf("%s in %s stayed within the budget", name, use)
			}
		}
	}
}

func TestNestedSubstitutionEndsAndTheShellGoesOn(t *testing.T) {
	if seen := transcribe(Debian, "f(){ echo $(f); }; f & f & echo on"); seen.printed != "on\n" {
		t.Errorf("printed %.80q, exceeded %q", seen.printed, seen.exceeded)
	}
}

func TestSubstitutionAtTheBottomOfAnExpressionFitsTheStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	for _, word := range []string{
		"$(($(f)" + strings.Repeat("+1", 1500) + "))",
		strings.Repeat("${a:-", 60) + "$(f)" + strings.Repeat("}", 60),
	} {
		if seen := transcribe(Debian, "f(){ : "+word+"; }; f"); seen.exceeded != budget.Depth {
			t.Errorf("%.20s ran out of %q", word, seen.exceeded)
		}
	}
}
