package bait

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/text/textfile"
)

// maxFileSize leaves room for a page of HTML.
const maxFileSize = 64 << 10

// A file is a bait as it is written.
type file struct {
	Name, CVE, Severity, Flag string
	Match                     matchTable
	Field                     *fieldTable
	Reply, Error, Missing     *replyTable
}

// A mistake is what is wrong with the key at a dotted path.
type mistake struct{ key, reason string }

func wrong(key, format string, args ...any) *mistake {
	return &mistake{key, fmt.Sprintf(format, args...)}
}

// Load reads and checks a bait for a sensor with these personas. Its error names the file and line.
func Load(path string, personas []string) (*Bait, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data, personas)
}

func readFile(path string) ([]byte, error) {
	// Opening a named pipe would block for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		err = errors.Join(err, fmt.Errorf("%s: larger than the limit of %d KiB", path, maxFileSize>>10))
	}
	return data, err
}

func parse(path string, data []byte, personas []string) (*Bait, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var f file
	lines, err := decode(text, &f)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	b, m := f.compile(personas)
	if m != nil {
		return nil, fmt.Errorf("%s:%d: %s: %s", path, lines.of(m.key), m.key, m.reason)
	}
	return b, nil
}

func (f *file) compile(personas []string) (b *Bait, m *mistake) {
	b = &Bait{}
	if b.finding, m = f.compileFinding(); m != nil {
		return nil, m
	}
	if b.match, m = f.Match.compile(personas); m != nil {
		return nil, m
	}
	b.flag = cmp.Or(f.Flag, flagAlways)
	if f.Field != nil {
		b.flag = cmp.Or(f.Flag, flagHarmful)
		if b.field, m = f.Field.compile(b.match); m != nil {
			return nil, m
		}
	}
	switch {
	case !slices.Contains([]string{flagHarmful, flagAlways, flagNever}, b.flag):
		return nil, wrong("flag", "want harmful, always or never")
	case b.flag == flagHarmful && f.Field == nil:
		return nil, wrong("flag", "harmful needs a [field] to judge")
	}
	return b, f.compileReplies(b)
}

var (
	baitName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)
	cveID    = regexp.MustCompile(`^CVE-\d{4}-\d{4,19}$`)
)

func (f *file) compileFinding() (capture.Finding, *mistake) {
	finding := capture.Finding{Name: f.Name, CVE: strings.ToUpper(f.CVE)}
	err := finding.Severity.UnmarshalText([]byte(cmp.Or(f.Severity, "high")))
	switch {
	case !baitName.MatchString(f.Name):
		return finding, wrong("name", `want up to 64 letters, digits and hyphens, as in name = "langflow-validate"`)
	case f.Name == capture.FindingStolenKey:
		return finding, wrong("name", "%s is the sensor's own finding", f.Name)
	case f.CVE != "" && !cveID.MatchString(finding.CVE):
		return finding, wrong("cve", "want an id such as CVE-2025-3248")
	case err != nil || finding.Severity == capture.SeverityNone:
		return finding, wrong("severity", "want low, medium, high or critical")
	}
	return finding, nil
}

func (f *file) compileReplies(b *Bait) (m *mistake) {
	hasCode := f.Field != nil
	switch {
	case f.Reply == nil:
		return wrong("reply", "the file needs a [reply] table")
	case f.Error != nil && !hasCode:
		return wrong("error", "is never sent without a [field]")
	case f.Missing != nil && !hasCode:
		return wrong("missing", "is never sent without a [field]")
	}
	if b.success, m = f.Reply.compile("reply", hasCode); m != nil {
		return m
	}
	if b.failure, m = cmp.Or(f.Error, f.Reply).compile("error", hasCode); m != nil {
		return m
	}
	if f.Missing != nil {
		b.missing, m = f.Missing.compile("missing", false)
	}
	return m
}
