package signature

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"antlion/internal/text/textfile"
)

//go:embed shipped/*.toml
var shippedFiles embed.FS

// Shipped returns the catalogue that is built in.
var Shipped = sync.OnceValue(func() *Catalogue {
	var all []Signature
	names, _ := fs.Glob(shippedFiles, "shipped/*.toml") // fails only for a bad pattern
	for _, name := range names {
		text, _ := shippedFiles.ReadFile(name)
		signatures, err := parseFile(string(text))
		if err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
		for _, s := range signatures {
			s.kind = name == "shipped/attacks.toml"
			all = append(all, s)
		}
	}
	return newCatalogue(all)
})

// A Report says what came of an operator's files.
type Report struct {
	// Added counts the signatures that they gave.
	Added int
	// PassedOver counts the templates that have no HTTP request, or none that can be told from ordinary traffic.
	PassedOver int
	// Replaced has the names that they took from a shipped signature, or from an earlier file.
	Replaced []string
	// Skipped has an error for each bad file, which names it.
	Skipped []error
}

// A file is one of an operator's, and what it gave.
type file struct {
	path       string
	signatures []Signature
	template   *template
	err        error
}

// Load returns the shipped signatures and those in paths, which are catalogue files,
// nuclei templates, or folders of either. A bad file costs only its own signatures.
func Load(paths []string) (*Catalogue, Report) {
	if len(paths) == 0 {
		return Shipped(), Report{}
	}
	var files []file
	for _, path := range paths {
		files = append(files, list(path)...)
	}
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		if f := &files[i]; f.err == nil {
			reading.Go(func() error { f.err = f.read(); return nil })
		}
	}
	_ = reading.Wait() // each file keeps its own error

	var report Report
	var own []Signature
	var templates []*template
	for _, f := range files {
		if f.err != nil {
			report.Skipped = append(report.Skipped, fmt.Errorf("%s: %w", f.path, textfile.Cause(f.err)))
		} else if own = append(own, f.signatures...); f.template != nil {
			templates = append(templates, f.template)
		}
	}
	all := slices.Clone(Shipped().signatures)
	places := map[string]int{}
	for i, s := range all {
		places[s.Name] = i
	}
	for _, s := range own {
		if i, taken := places[s.Name]; taken {
			all[i], report.Replaced = s, append(report.Replaced, s.Name)
		} else {
			places[s.Name], all = len(all), append(all, s)
		}
	}
	// A template's author did not mean to replace anything.
	for _, t := range templates {
		if _, taken := places[t.Name]; taken {
			t.Name = "nuclei-" + t.Name[:min(len(t.Name), maxName-len("nuclei-"))]
		}
	}
	converted, used := convertTemplates(templates)
	report.Added, report.PassedOver = len(own)+used, len(templates)-used
	return newCatalogue(append(all, converted...)), report
}

// list returns the files in a folder and below it, but for hidden ones, or else path itself.
func list(path string) (files []file) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []file{{path: path, err: err}}
	}
	// Unlike filepath.WalkDir, this follows a root that is a link.
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil, !hidden && !entry.IsDir() && (isYAML(name) || strings.EqualFold(filepath.Ext(name), ".toml")):
			files = append(files, file{path: filepath.Join(path, name), err: err})
		}
		return nil
	})
	if files == nil {
		return []file{{path: path, err: errors.New("the folder holds no .toml or .yaml file")}}
	}
	return files
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

func (f *file) read() error {
	// Opening a pipe would stall the start.
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	data, err := textfile.Read(f.path, nil)
	if err != nil {
		return err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	if isYAML(f.path) {
		f.template, err = parseTemplate(f.path, text)
	} else {
		f.signatures, err = parseFile(text)
	}
	if err != nil && strings.ContainsRune(text, '\u00a0') {
		return fmt.Errorf("%w; try plain spaces for its no-break ones", err)
	}
	for i := range f.signatures {
		f.signatures[i].File = f.path
	}
	return err
}
