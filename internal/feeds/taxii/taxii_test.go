package taxii

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
)

func TestDiscoveryLeadsToTheCollections(t *testing.T) {
	r := newRig(t)
	sources := `{"id":"c2a94e73-8f06-4d1b-b5e8-64d07f9a3c15","alias":"sources","title":"Sources",` +
		`"description":"Addresses that sent an exploit or used a honeytoken.","can_read":true,"can_write":false,"media_types":["application/stix+json;version=2.1"]}`
	for path, want := range map[string]string{
		"/taxii2":                    `{"title":"Antlion","default":"/taxii2/feeds/","api_roots":["/taxii2/feeds/"]}`,
		"/taxii2/feeds/":             `{"title":"Antlion","versions":["application/taxii+json;version=2.1"],"max_content_length":1}`,
		"/taxii2/feeds/collections/": sources + "]}",
		"/taxii2/feeds/collections/" + Collections()[1].ID + "/": sources,
		all + "objects/?match[type]=indicator":                   "{}",
		all + "manifest/?match[type]=indicator":                  "{}",
	} {
		if got := r.get(t, path).text; !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	r := newRig(t)
	const unknown = "indicator--00000000-0000-4000-8000-000000000000"
	for request, want := range map[string]int{
		"GET /taxii2/other/":                         404,
		"GET " + Root + "status/1/":                  404,
		"GET " + Root + "collections/none/objects/":  404,
		"GET " + all + "objects/" + unknown + "/":    404,
		"GET " + all + "objects/nonsense/versions/":  404,
		"POST " + all + "objects/":                   403,
		"DELETE " + all + "objects/" + unknown + "/": 403,
		"PUT " + all:                                    405,
		"GET " + all + "objects/?limit=0":               400,
		"GET " + all + "objects/?limit=-1":              400,
		"GET " + all + "objects/?limit=1&limit=2":       400,
		"GET " + all + "objects/?next=x":                400,
		"GET " + all + "objects/?next=%zz":              400,
		"GET " + all + "manifest/?added_after=tomorrow": 400,
		"GET " + all + "objects/?match[version]=2":      400,
	} {
		method, path, _ := strings.Cut(request, " ")
		if got := r.do(t, method, path); got.status != want || got.Status != strconv.Itoa(want) || got.Title == "" {
			t.Errorf("%s: got %d %s, want %d", request, got.status, got.text, want)
		}
	}
	_ = r.Store.Close()
	if got := r.do(t, http.MethodGet, all+"objects/"); got.Status != "500" {
		t.Errorf("without a store: %s", got.text)
	}
}

func TestAccept(t *testing.T) {
	r := newRig(t)
	for accept, want := range map[string]int{
		"": 200, "*/*": 200, "application/taxii+json": 200, `Application/TAXII+JSON; version="2.1"`: 200,
		"text/html,application/xml;q=0.9,*/*;q=0.8": 200, "application/taxii+json;version=2.0, " + mediaType: 200,
		"application/taxii+json;version=2.0": 406, "application/vnd.oasis.taxii+json": 406, "text/html": 406, "*/*, " + mediaType + ";q=0": 406,
	} {
		if got := r.do(t, http.MethodGet, Discovery, "Accept", accept); got.status != want {
			t.Errorf("%q: got %d, want %d", accept, got.status, want)
		}
	}
}

func TestFilters(t *testing.T) {
	slow.Test(t)
	r := newRig(t)
	r.Exploit("192.0.2.1", feedtest.Fetching("http://203.0.113.7/a.sh"))
	r.Exploit("2001:db8::2", feedtest.Command("id"))
	objects, manifest := r.get(t, all+"objects/").Objects, r.get(t, all+"manifest/")
	records, last := manifest.Objects, len(objects)-1
	if len(records) != len(objects) || manifest.header.Get(addedFirst) != records[0].Added || manifest.header.Get(addedLast) != records[last].Added {
		t.Fatalf("%d objects, but the manifest is %v %s", len(objects), manifest.header, manifest.text)
	}
	where := func(keep func(item) bool) []item {
		return slices.DeleteFunc(slices.Clone(objects), func(o item) bool { return !keep(o) })
	}
	indicators := where(func(o item) bool { return o.Type == "indicator" })
	cases := map[string][]item{
		"?match[type]=indicator":                                           indicators,
		"?match%5Btype%5D=sighting%2Cidentity":                             where(func(o item) bool { return o.Type == "sighting" || o.Type == "identity" }),
		"?match[id]=" + objects[last].ID + ",nonsense," + indicators[0].ID: {indicators[0], objects[last]},
		"?match[version]=" + indicators[0].Modified:                        where(func(o item) bool { return o.Modified == indicators[0].Modified }),
		"?match[version]=first,last&match[spec_version]=2.0,2.1&other=1":   objects,
		"?match[spec_version]=2.0":                                         nil,
		"?limit=99999999999999999999999":                                   objects,
		"?limit=3&added_after=2001-01-01T00:00:00+02:00":                   objects[:3],
		"?added_after=" + records[last-2].Added:                            objects[last-1:],
		objects[last].ID + "/?added_after=" + records[last].Added:          nil,
	}
	for i, o := range objects {
		cases[o.ID+"/"] = objects[i : i+1]
		if got := r.get(t, all+"objects/"+o.ID+"/versions/").Versions; !slices.Equal(got, []string{records[i].Version}) || o.Modified != "" && got[0] != o.Modified {
			t.Errorf("%s of %s has the versions %q", o.ID, o.Modified, got)
		}
	}
	for query, want := range cases {
		if got := r.get(t, all+"objects/"+query).Objects; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}

	var sources []string
	for _, o := range r.get(t, Root+"collections/sources/objects/?match[type]=indicator").Objects {
		sources = append(sources, o.Name)
	}
	if slices.Sort(sources); fmt.Sprint(sources) != "[192.0.2.1 2001:db8::2]" || len(indicators) <= 2 {
		t.Errorf("the sources are %q of %v", sources, indicators)
	}
}

func TestETag(t *testing.T) {
	r := newRig(t)
	r.Exploit("192.0.2.1", feedtest.Command("id"))
	tag := r.get(t, all+"objects/").header.Get("ETag")
	if got := r.do(t, http.MethodGet, all+"objects/", "If-None-Match", `"other", W/`+tag); got.status != http.StatusNotModified {
		t.Errorf("an unchanged page gave %d", got.status)
	}
	r.Exploit("192.0.2.2", feedtest.Command("id"))
	if got := r.do(t, http.MethodGet, all+"objects/", "If-None-Match", tag); !strings.Contains(got.text, "192.0.2.2") {
		t.Errorf("a changed page gave %d %s", got.status, got.text)
	}
}
