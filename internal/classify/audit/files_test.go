package audit

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"antlion/internal/text/textfile"
)

func describe(entries iter.Seq2[Item, error]) (lines []string) {
	for e, err := range entries {
		if err != nil {
			e.Text = err.Error()
		}
		lines = append(lines, fmt.Sprintf("%s %s", filepath.Base(e.Name()), e.Text))
	}
	return lines
}

func TestFilesGoesOnPastBadOnes(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string]string{
		"a.png": "\x89PNG\x00", "b.txt": strings.Repeat("x", textfile.MaxSize+1),
		"d.py": "x\x00", "e.txt": "\xff\xfex\x00",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("gone", filepath.Join(dir, "c.py")); err != nil {
		t.Fatal(err)
	}
	want := []string{"a.png skipped", "b.txt larger than the limit of 16 MiB", "c.py no such file or directory", "d.py x\x00", "e.txt x"}
	if got := describe(walk(dir, nil)); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestJSONLinesCountsAnyLineEnd(t *testing.T) {
	input := "\ufeff{\"text\":\"a\"}\r\n\r\n{\"text\":null}\r" +
		strings.Repeat("x", textfile.MaxSize+9) + "\n\ufeff{\"text\":\"b\\r\"}"
	want := []string{"stdin:1 a", `stdin:3 "text" is missing or is not a string`, "stdin:4 larger than the limit of 16 MiB", "stdin:5 b\r"}
	if got := describe(JSONLines(textfile.Stdin, strings.NewReader(input))); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
