package feeds

import (
	"testing"

	"antlion/internal/config"
	"antlion/internal/personas"
	"antlion/storage"
)

func TestFetchable(t *testing.T) {
	store, err := storage.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for _, lab := range []bool{false, true} {
		f, err := Own(t.Context(), store, config.Settings{Name: "pit-fra-1", Feeds: config.Feeds{IncludePrivate: lab}},
			personas.Redaction())
		if err != nil {
			t.Fatal(err)
		}
		for url, want := range map[string]bool{ // only judged, never contacted
			"http://89.160.20.112:8080/a.sh": true, "http://10.0.0.5/a.sh": lab, "http://stage.example/a.sh": lab,
			"http://127.0.0.1/a": false, "http://2130706433/a": false, "http://[::1]/a": false, "http://[::ffff:127.0.0.1]/a": false,
			"http://localhost/a": false, "http://169.254.169.254/a": false, "http://metadata.google.internal/a": false,
			`http://10.0.0.5\@89.160.20.112/a`: false, "http://89.160.20.112/pit-fra-1": false, "a.sh": false,
		} {
			if got := f.Fetchable(url); got != want {
				t.Errorf("with include-private %v, %s gives %v", lab, url, got)
			}
		}
	}
}
