package host

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"testing"
	"time"
)

func testImage() *Image {
	image := &Image{Facts: Facts{Name: "box", User: User{UID: 1000, GID: 1000}}, Dir: "/tmp", Env: []Variable{{"A", "1"}}}
	image.Add("/tmp", File{Mode: fs.ModeDir | fs.ModeSticky | 0o777})
	image.Add("/tmp/log", File{Mode: 0o666, Data: append(make([]byte, 0, 64), 'a')})
	image.Add("/tmp/mine", File{Mode: 0o644, UID: 1000})
	image.Add("/root", File{Mode: fs.ModeDir | 0o700})
	image.Add("/etc/hostname", File{Mode: 0o644, Generate: func(h *Host) []byte { return []byte(h.Name) }})
	image.Add("/tmp/etc", File{Mode: fs.ModeSymlink | 0o777, Data: []byte("../etc")})
	image.Add("/tmp/loop", File{Mode: fs.ModeSymlink | 0o777, Data: []byte("/tmp/loop")})
	return image
}

func TestErrors(t *testing.T) {
	h := New(testImage(), &Overlay{}, time.Time{})
	read := func(name string) error {
		_, err := h.ReadFile(name)
		return err
	}
	for i, c := range []struct{ got, want error }{
		{read("etc/hostname"), nil},
		{read("etc/../etc/./hostname"), nil},
		{read("gone/../log"), ErrNotExist},
		{read("log/"), ErrNotDir},
		{read("/root/x"), ErrAccess},
		{read("/"), ErrIsDir},
		{read("loop"), ErrLoop},
		{h.WriteFile("/etc/x", nil), ErrAccess},
		{h.WriteFile("big", make([]byte, MaxOverlaySize)), ErrNoSpace},
		{h.Remove("log"), ErrNotPermitted},
		{h.Chmod("log", 0), ErrNotPermitted},
		{h.Mkdir("log", 0o777), ErrExist},
		{h.Rmdir("/etc"), ErrNotEmpty},
		{h.Chdir("log"), ErrNotDir},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func TestChangesStayInTheirOverlay(t *testing.T) {
	image, overlay := testImage(), &Overlay{}
	first, other := New(image, overlay, time.Time{}), New(image, &Overlay{}, time.Time{})
	err := errors.Join(first.AppendFile("log", []byte("b")), other.AppendFile("log", []byte("c")), first.Rename("mine", "moved"), first.Setenv("A", "2"))
	if err != nil {
		t.Fatal(err)
	}
	later := New(image, overlay, time.Time{})
	for h, want := range map[*Host][]string{later: {"ab", "1", "etc", "log", "loop", "moved"}, other: {"ac", "1", "etc", "log", "loop", "mine"}} {
		log, _ := h.ReadFile("log")
		variable, _ := h.Getenv("A")
		names, _ := h.ReadDir(".")
		if got := append([]string{string(log), variable}, names...); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOverlayFillsAndEmpties(t *testing.T) {
	h := Neutral()
	for i := range MaxChanges + 1 {
		if err := h.WriteFile(strconv.Itoa(i), []byte("x")); errors.Is(err, ErrNoSpace) != (i == MaxChanges) {
			t.Fatalf("file %d: %v", i, err)
		}
	}
	for name := range h.overlay.Files() {
		if err := h.Remove(name); err != nil {
			t.Fatal(err)
		}
	}
	if size := h.overlay.Size(); size != 0 {
		t.Errorf("%d bytes are left", size)
	}
}
