package view

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/lists"
	"antlion/internal/store/search"
)

// WrittenFile is a file as its event lists it, in JSON.
type WrittenFile struct {
	SHA256     capture.Hash `json:"sha256"`
	Path       string       `json:"path"`
	PathBase64 []byte       `json:"path_base64,omitempty"`
}

func newWrittenFile(f capture.File) WrittenFile { return WrittenFile{f.Hash, f.Path, exact(f.Path)} }

func fileLine(f capture.File) string { return f.Hash.String()[:shortHash] + " " + f.Path }

// File is a stored file in JSON.
type File struct {
	WrittenFile
	Size      int       `json:"size"`
	Count     int       `json:"count"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
}

// NewFile returns the JSON shape of f.
func NewFile(f *search.FileRecord) File {
	return File{newWrittenFile(f.File), f.Size, f.Count, f.FirstSeen, f.LastSeen}
}

// FileDetail is a file with its bytes and its latest writes.
type FileDetail struct {
	File
	Text       string      `json:"text"`
	TextBase64 []byte      `json:"text_base64,omitempty"`
	Writes     []FileWrite `json:"writes"`
}

// FileWrite is one time that a file was written, in JSON.
type FileWrite struct {
	Event      uuid.UUID  `json:"event"`
	Time       time.Time  `json:"time"`
	Source     netip.Addr `json:"source_ip"`
	Persona    string     `json:"persona"`
	Path       string     `json:"path"`
	PathBase64 []byte     `json:"path_base64,omitempty"`
}

// NewFileDetail returns the full JSON shape of f.
func NewFileDetail(f *search.FileRecord, writes []search.FileWrite) FileDetail {
	text := string(f.Data)
	return FileDetail{NewFile(f), text, exact(text), lists.Map(writes, func(w search.FileWrite) FileWrite {
		return FileWrite{w.Event, w.Time, w.Source, w.Persona, w.Path, exact(w.Path)}
	})}
}

// NewFileTable returns a table with a row for each file.
func NewFileTable(s *Screen) *Table[*search.FileRecord] {
	type file = *search.FileRecord
	return &Table[file]{screen: s, columns: []column[file]{
		{title: "SHA-256", cell: func(f file) string { return f.Hash.String()[:shortHash] }},
		{title: "LAST SEEN (UTC)", cell: func(f file) string { return timestamp(f.LastSeen) }, spare: 1},
		{title: "COUNT", cell: func(f file) string { return fmt.Sprintf("%5d", f.Count) }},
		{title: "SIZE", cell: func(f file) string { return fmt.Sprintf("%7d", f.Size) }},
		{title: "PATH", cell: func(f file) string { return f.Path }, elastic: true},
		{title: "TEXT", cell: func(f file) string { return excerpt(string(f.Data)) }, elastic: true},
	}}
}

// File prints a report on a file, given its latest writes.
func (s *Screen) File(f *search.FileRecord, writes []search.FileWrite) error {
	s.field("File", f.Hash.String())
	s.field("Size", Count(f.Size, "byte"))
	s.field("Seen", seen(f.Count, f.FirstSeen, f.LastSeen))
	s.message("Content", nil, f.Data)
	fmt.Fprintln(s, "\nWritten by")
	type write = search.FileWrite
	table := &Table[write]{screen: s, columns: []column[write]{
		{title: "EVENT", cell: func(w write) string { return w.Event.String()[:shortID] }},
		{title: "TIME (UTC)", cell: func(w write) string { return timestamp(w.Time) }, spare: 1},
		{title: "SOURCE", cell: func(w write) string { return w.Source.String() }},
		{title: "PERSONA", cell: func(w write) string { return w.Persona }, spare: 2},
		{title: "PATH", cell: func(w write) string { return w.Path }, elastic: true},
	}}
	if err := WriteAll(table, writes); err != nil {
		return err
	}
	if f.Count > len(writes) {
		fmt.Fprintf(s, "and more: antlion events file:%s\n", f.Hash.String()[:shortHash])
	}
	return nil
}
