package taxii

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"pgregory.net/rapid"

	"antlion/internal/testkit/feedtest"
)

const all = Root + "collections/all/"

type rig struct {
	*feedtest.Rig
	server *httptest.Server
}

func newRig(t *testing.T) *rig {
	r := &rig{Rig: feedtest.New(t, feedtest.IncludePrivate)}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { Handler(r.Feed).ServeHTTP(w, req) }))
	t.Cleanup(r.server.Close)
	return r
}

// An item is an object or a manifest's record.
type item struct {
	ID, Type, Name, Modified, Version string
	Revoked                           bool
	Added                             string   `json:"date_added"`
	Of                                string   `json:"sighting_of_ref"`
	Source                            string   `json:"source_ref"`
	Target                            string   `json:"target_ref"`
	Stop                              string   `json:"stop_time"`
	Markings                          []string `json:"object_marking_refs"`
}

type reply struct {
	status int
	header http.Header
	text   string

	More        bool
	Next, Title string
	Status      string `json:"http_status"`
	Objects     []item
	Versions    []string
}

// do takes headers as names and values.
func (r *rig) do(t rapid.TB, method, path string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequest(method, r.server.URL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := r.server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	got := reply{status: response.StatusCode, header: response.Header, text: string(text)}
	if got.status != http.StatusNotModified {
		if err := json.Unmarshal(text, &got); err != nil || got.header.Get("Content-Type") != "application/taxii+json;version=2.1" {
			t.Fatalf("%s %s: %v, %v, %s", method, path, err, got.header, text)
		}
	}
	return got
}

func (r *rig) get(t rapid.TB, path string) reply {
	t.Helper()
	got := r.do(t, http.MethodGet, path, "Accept", mediaType)
	if got.status != http.StatusOK {
		t.Fatalf("%s: %s", path, got.text)
	}
	return got
}
