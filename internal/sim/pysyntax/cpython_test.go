package pysyntax

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

// verdict is what CPython made of a text. With both a tree and an error, the error is from compiling.
type verdict struct {
	Name, Source, Tree string
	Error              *Error
}

func (v verdict) label() string {
	if v.Name != "" {
		return v.Name
	}
	return fmt.Sprintf("%q", v.Source)
}

func readVerdicts(t testing.TB, r io.Reader, each func(verdict)) (count int) {
	for decoder := json.NewDecoder(r); decoder.More(); count++ {
		var v verdict
		if err := decoder.Decode(&v); err != nil {
			t.Fatal(err)
		}
		each(v)
	}
	if count == 0 {
		t.Fatal("the oracle gave no texts")
	}
	return count
}

func readSnippets(t testing.TB, each func(verdict)) {
	file, err := os.Open("testdata/snippets.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	readVerdicts(t, file, each)
}

func askCPython(t *testing.T, corpus string, each func(verdict)) int {
	python := os.Getenv("ANTLION_TEST_PYTHON")
	if python == "" {
		t.Skip("set ANTLION_TEST_PYTHON to a Python 3.13 interpreter to compare with it")
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), python, "testdata/oracle.py", corpus)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	count := readVerdicts(t, stdout, each)
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	return count
}

// compareTree requires the same decision on the grammar and the same tree. It returns our first error.
func compareTree(t *testing.T, want verdict) *Error {
	t.Helper()
	module, errs := Parse(want.Source)
	switch {
	case want.Tree == "" && errs == nil:
		t.Errorf("%s: accepted, want %v", want.label(), want.Error)
	case want.Tree != "" && errs != nil:
		t.Errorf("%s: refused with %v", want.label(), errs[0])
	case errs == nil:
		if got := dump(module); got != want.Tree {
			i := 0
			for i < min(len(got), len(want.Tree)) && got[i] == want.Tree[i] {
				i++
			}
			i = max(0, i-60)
			t.Errorf("%s: trees differ\n got ...%.200s\nwant ...%.200s", want.label(), got[i:], want.Tree[i:])
		}
		errs = Check(module, want.Source)
	}
	if errs == nil {
		return nil
	}
	return errs[0]
}

func sameError(got, want *Error) bool { return fmt.Sprint(got) == fmt.Sprint(want) }

func TestSnippetsMatchCPython(t *testing.T) {
	readSnippets(t, func(want verdict) {
		if got := compareTree(t, want); !sameError(got, want.Error) {
			t.Errorf("%s:\n got %v\nwant %v", want.label(), got, want.Error)
		}
	})
}

func TestStandardLibraryMatchesCPython(t *testing.T) {
	size := 0
	count := askCPython(t, "stdlib", func(want verdict) {
		size += len(want.Source)
		if got := compareTree(t, want); (got == nil) != (want.Error == nil) {
			t.Errorf("%s: got error %v, want %v", want.label(), got, want.Error)
		}
	})
	t.Logf("%d files, %d bytes", count, size)
}

func TestDamagedCodeMatchesCPython(t *testing.T) {
	// CPython's rarer hints are not all reproduced, and patch releases reword some.
	const minPercentSame = 98
	var faulty, same, sameColumn int
	count := askCPython(t, "mutants", func(want verdict) {
		got := compareTree(t, want)
		if got == nil && want.Error == nil {
			return
		}
		faulty++
		if !sameError(got, want.Error) {
			t.Logf("%s:\n got %v\nwant %v", want.label(), got, want.Error)
			return
		}
		if same++; got.Column == want.Error.Column {
			sameColumn++
		}
	})
	t.Logf("%d texts, %d faulty, %d with the same kind, message and line, %d with the same column too",
		count, faulty, same, sameColumn)
	if same*100 < faulty*minPercentSame {
		t.Errorf("fewer than %d%% of the errors are CPython's", minPercentSame)
	}
}
