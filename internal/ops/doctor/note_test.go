package doctor

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestANoteOverwrittenInPlaceIsReadWhole(t *testing.T) {
	dir := t.TempDir()
	notebook, err := OpenNotebook(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer notebook.Close()
	if err := notebook.Write(Note{}); err != nil {
		t.Fatal(err)
	}
	for _, trouble := range []string{strings.Repeat("longer ", 100), "shorter"} {
		if err := overwrite(filepath.Join(dir, noteName), []byte(`{"store_trouble": "`+trouble+`"}`)); err != nil {
			t.Fatal(err)
		}
		if n, err := ReadNote(dir); err != nil || n.StoreTrouble != trouble {
			t.Errorf("wrote %q, and read %q: %v", trouble, n.StoreTrouble, err)
		}
	}
}
