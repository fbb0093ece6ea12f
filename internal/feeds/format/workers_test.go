package format

import (
	"io"
	"strings"
	"testing"

	"antlion/internal/query"
	"antlion/internal/testkit/workertest"
	"antlion/internal/worker"
)

func (r *evidenceRig) corpus() string {
	var out strings.Builder
	r.check(writeCorpus(r.Context(), Export{Feed: r.feed, Progress: func() {}}, &out))
	return out.String()
}

func TestATextThatRedactionTurnsIntoAKillerIsWithheld(t *testing.T) {
	r := newEvidenceRig(t)
	shelf := r.feed.Store.State(worker.ShelfName)
	r.send("203.0.113.7", "echo offered-key")
	if got := r.corpus(); !strings.Contains(got, `"text_state":"redacted"`) {
		t.Fatalf("got %s", got)
	}
	workertest.Condemn(t, shelf, "import os\nos.system('echo [REDACTED]')")
	workertest.Start(t, shelf)
	if got := r.corpus(); !strings.Contains(got, `"text_state":"withheld"`) || strings.Contains(got, "echo") {
		t.Errorf("got %s", got)
	}
	if files := r.report("ip:203.0.113.7"); !strings.Contains(files["timeline.csv"], "body withheld") {
		t.Errorf("got %q", files)
	}
}

// Without its second assignment, which redaction breaks, this text evaluates itself for ever.
func TestATextThatRedactionMakesRecursiveIsExported(t *testing.T) {
	r := newEvidenceRig(t)
	pool := workertest.Start(t, r.feed.Store.State(worker.ShelfName))
	r.sendCode("203.0.113.7", "import os\nos.system('id')\ns='eval(s)'\ns='offered-key'\neval(s)\n")
	if got := r.corpus(); strings.Count(got, "\n") != 1 || strings.Contains(got, "offered-key") {
		t.Errorf("got %s", got)
	}
	if pool.Status().Jobs == 0 {
		t.Error("no worker was asked")
	}
}

func TestAnExportFailsWithoutWorkers(t *testing.T) {
	r := newEvidenceRig(t)
	r.send("203.0.113.7", "echo offered-key")
	workertest.Start(t, r.feed.Store.State(worker.ShelfName)).Stop()
	node, err := query.Language{}.Parse("ip:203.0.113.7")
	r.check(err)
	for _, f := range All() {
		if f.Write == nil {
			continue
		}
		err := f.Write(t.Context(), Export{Feed: r.feed, Query: node, Progress: func() {}}, io.Discard)
		if failed := err != nil && strings.Contains(err.Error(), "workers"); failed != f.Payloads {
			t.Errorf("%s: %v", f.Name, err)
		}
	}
}
