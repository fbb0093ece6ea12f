package python_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
)

// testLimits have no clock, so that a slow machine gets the same results.
var testLimits = budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 8000}

type program struct{ name, source, output string }

// programs reads the files that testdata/cpython/regenerate.py writes.
func programs(t testing.TB) (all []program) {
	files, _ := filepath.Glob("testdata/cpython/*.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range strings.Split("\n"+string(text), "\n=== ")[1:] {
			name, body, _ := strings.Cut(part, "\n")
			source, output, found := strings.Cut(body, "--- output\n")
			if !found {
				t.Fatalf("%s: %s has no output; run regenerate.py", file, name)
			}
			all = append(all, program{strings.TrimSuffix(filepath.Base(file), ".txt") + "/" + name, source, strings.TrimSuffix(output, "\n")})
		}
	}
	if len(all) == 0 {
		t.Fatal("no programs")
	}
	return all
}

// run returns what source prints, and last any exception that it ends with.
func run(t testing.TB, source string) (string, *python.Interp) {
	t.Helper()
	in := python.New(python.Config{Budget: budget.New(testLimits), Library: stdlib.Load})
	defer in.Close()
	if e, _ := in.Do(func() { in.Run(in.Compile(source, "<test>", false), in.Main.Dict, nil) }); e != nil {
		in.Do(func() { in.Print("!" + e.Class.Name + ": " + in.Str(e) + "\n") })
	}
	if in.Bug != nil {
		t.Fatalf("%v\nin:\n%s", in.Bug, source)
	}
	return strings.TrimSuffix(in.Stdout.String(), "\n"), in
}

func TestProgramsPrintWhatCPythonPrints(t *testing.T) {
	for _, p := range programs(t) {
		t.Run(p.name, func(t *testing.T) {
			got, in := run(t, p.source)
			if got != p.output || in.Exceeded != "" {
				t.Errorf("%s\ngot (limit %q, gaps %q):\n%s\nwant:\n%s", p.source, in.Exceeded, in.Gaps, got, p.output)
			}
		})
	}
}
