package storage_test

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/testkit/storetest"
	"antlion/storage"
)

// argument makes a value that fits the random events, and differs by position so that a swap shows.
func argument(t *testing.T, typ reflect.Type, position int) reflect.Value {
	v := reflect.New(typ).Elem()
	switch p := v.Addr().Interface().(type) {
	case *context.Context:
		*p = t.Context()
	case *netip.Addr:
		*p = netip.MustParseAddr("198.51.100.7")
	case *capture.Hash:
		*p = storetest.Payloads()[0].Hash
	case *time.Time:
		*p = storetest.Now.AddDate(0, 0, position-4)
	case *time.Duration:
		*p = time.Hour
	case *int, *int64, *capture.VisitID:
		v.SetInt(int64(position * position))
	case *string:
		*p = "abcdefgh"[position : position+1]
	}
	switch typ.Kind() {
	case reflect.Pointer:
		return reflect.New(typ.Elem())
	case reflect.Func:
		return reflect.MakeFunc(typ, func([]reflect.Value) (results []reflect.Value) {
			for result := range typ.Outs() {
				results = append(results, reflect.Zero(result))
			}
			return results
		})
	}
	return v
}

// resultsOf calls a method, and reads any sequence that it returns.
func resultsOf(t *testing.T, method reflect.Value) (results []any) {
	args := make([]reflect.Value, method.Type().NumIn())
	for i := range args {
		args[i] = argument(t, method.Type().In(i), i)
	}
	for _, result := range method.Call(args) {
		switch {
		case result.Kind() != reflect.Func:
			results = append(results, result.Interface())
		case result.Type().CanSeq2():
			for row, err := range result.Seq2() {
				results = append(results, row.Interface(), err.Interface())
			}
		}
	}
	return results
}

// The store is read-only, so both calls find the same, and a write is known by its error.
func TestEachForwardAnswersAsTheMethodThatItNames(t *testing.T) {
	s, _ := storetest.Fill(t, 30)
	parts := map[string]reflect.Value{}
	for field, part := range reflect.ValueOf(*s.Parts).Fields() {
		parts[strings.TrimPrefix(field.Type.String(), "*")] = part
	}
	source, err := os.ReadFile("deprecated_methods.go")
	s.Must(err)
	forwards := regexp.MustCompile(`forwards to \[(\w+\.\w+)\.(\w+)\].*\n(?://.*\n)*func \(s \*Store\) (\w+)`).
		FindAllStringSubmatch(string(source), -1)
	if n := strings.Count(string(source), "\nfunc "); n == 0 || len(forwards) != n {
		t.Errorf("%d of %d forwards say where they lead", len(forwards), n)
	}
	// Their results depend on the disk, the moment or chance.
	unsteady := []string{"Space", "Vitals", "Keep", "StartSession"}
	for _, m := range forwards {
		t.Run(m[3], func(t *testing.T) {
			got := resultsOf(t, reflect.ValueOf(s.Store).MethodByName(m[3]))
			want := resultsOf(t, parts[m[1]].MethodByName(m[2]))
			if !reflect.DeepEqual(got, want) && !slices.Contains(unsteady, m[3]) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestPayloadsAreAdmittedAndAnalysedAsInTheRelease(t *testing.T) {
	s := storetest.New(t)
	var arrived []storage.ArrivedPayload
	for _, text := range []string{"first", "second"} {
		arrived = append(arrived, storage.ArrivedPayload{
			Payload: &capture.Payload{Hash: capture.HashOf(text), Text: text}, Seen: storetest.Noon})
		fresh, err := s.AdmitPayloads(t.Context(), arrived)
		if err != nil || len(fresh) != 1 || fresh[0].Text != text {
			t.Fatalf("with %s, the fresh ones are %+v, %v", text, fresh, err)
		}
	}
	by := func(family string) func(string) capture.Analysis {
		return func(string) capture.Analysis { return capture.Analysis{Version: 1, Family: family} }
	}
	analysed, err := s.AnalyseWarily(t.Context(), arrived[0].Payload, by("warily"))
	s.Must(err, s.AnalysePending(t.Context(), by("later")))
	got := storetest.Collect(t, s.Payloads(t.Context(), nil, 0), func(p storage.PayloadRecord) string {
		return fmt.Sprint(p.Text, " ", p.Analysis.Family)
	})
	if slices.Sort(got); !analysed || !slices.Equal(got, []string{"first warily", "second later"}) {
		t.Errorf("analysed %t, and the payloads are %q", analysed, got)
	}
}
