package e2e

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	project      = os.DirFS("..")
	codeBlock    = regexp.MustCompile("(?s)```.*?```")
	markdownLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
	pageMention  = regexp.MustCompile(`\bdocs/[a-z-]+\.md`)
)

func TestDocsLinksLeadSomewhere(t *testing.T) {
	pages, err := fs.Glob(project, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found pages %q: %v", pages, err)
	}
	readme := prose(t, "README.md")
	for _, page := range pages {
		if !strings.Contains(readme, "]("+page+")") {
			t.Errorf("README.md does not list %s", page)
		}
	}
	for _, page := range append(pages, "README.md", "SECURITY.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(prose(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			if _, err := fs.Stat(project, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

// Messages, comments and deploy files send their readers to pages too.
func TestDocsNamedInSourceExist(t *testing.T) {
	check := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		text, err := fs.ReadFile(project, name)
		for _, page := range pageMention.FindAllString(string(text), -1) {
			if _, err := fs.Stat(project, page); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		return err
	}
	for _, dir := range []string{"alerts", "capture", "cmd", "deploy", "e2e", "emulators", "internal", "storage"} {
		if err := fs.WalkDir(project, dir, check); err != nil {
			t.Error(err)
		}
	}
}

// prose returns a page without its blocks of code.
func prose(t *testing.T, page string) string {
	t.Helper()
	text, err := fs.ReadFile(project, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(text string) (names []string) {
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return names
}
