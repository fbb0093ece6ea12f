package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func readProjectFile(t *testing.T, path string) string {
	t.Helper()
	text, err := readText("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestExampleFileShowsEverySetting(t *testing.T) {
	example := readProjectFile(t, "deploy/antlion.example.toml")
	wantEqual(t, given{file: example}.load(t), given{}.load(t))

	uncommented := regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(example, "$1")
	given{file: uncommented}.load(t)
	saved, err := TestSchema.parseFile("example", uncommented)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, slices.Sorted(maps.Keys(saved)), slices.Sorted(slices.Values(TestSchema.Keys())))
	for _, row := range TestSchema.blank().table() {
		if row.fallback != "" {
			wantEqual(t, saved[row.key].texts, []string{row.fallback})
		}
	}
}

func TestManualListsEverySetting(t *testing.T) {
	type line struct {
		key, variable, fallback string
		secret, isList          bool
	}
	var got, want []line
	for text := range strings.Lines(readProjectFile(t, "docs/configuration.md")) {
		if strings.HasPrefix(text, "| `") {
			cells := strings.Split(text, "|")
			cell := func(i int) string { return strings.Trim(cells[i], " `") }
			got = append(got, line{cell(1), cell(2), cell(3), strings.HasPrefix(cell(4), "Secret"), strings.Contains(cell(4), "List of")})
		}
	}
	for _, row := range TestSchema.blank().table() {
		want = append(want, line{row.key, variableFor(row.key), row.fallback, row.secret, row.value.isList})
	}
	wantEqual(t, got, want)
}
