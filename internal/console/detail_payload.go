package console

import (
	"fmt"
	"time"

	"antlion/capture"
	"antlion/internal/console/listing"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

const (
	// senderWindow is how many of a payload's latest events are searched for its senders.
	senderWindow = 2000
	// maxDetailRows bounds each table on the page of a payload, an event or a file.
	maxDetailRows = 20
)

type payloadDetail struct {
	view.PayloadDetail
	// SendersFrom is how many of the latest events the senders and their counts come from.
	SendersFrom  int64             `json:"senders_from_events"`
	VariantCount int               `json:"variant_count"`
	Variants     []payloadSibling  `json:"variants"`
	Diff         *payloadDiff      `json:"diff,omitempty"`
	Latest       *view.EventDetail `json:"latest_event,omitempty"`
	Triage       triage.Triage     `json:"triage"`
	FamilyTriage triage.Triage     `json:"family_triage,omitzero"`
}

func (d payloadDetail) Title() string { return fmt.Sprintf("Payload %.12s", d.SHA256) }

type payloadSibling struct {
	Hash      capture.Hash `json:"sha256"`
	Size      int          `json:"size"`
	Count     int64        `json:"count"`
	FirstSeen time.Time    `json:"first_seen"`
	LastSeen  time.Time    `json:"last_seen"`
}

// A payloadDiff says what turns another payload into this one.
type payloadDiff struct {
	From capture.Hash `json:"from"`
	listing.Diff
}

func (r *request) payloadNamed(prefix string) (*storage.PayloadRecord, error) {
	p, err := r.store.Records.Payload(r.Context(), prefix)
	return p, ifMissing(err, "No payload's hash starts with %.80q.", prefix)
}

func loadPayloadDetail(r *request) (d payloadDetail, err error) {
	p, err := r.payloadNamed(r.PathValue("hash"))
	if err != nil {
		return d, err
	}
	if err := r.checkRawParam(); err != nil {
		return d, err
	}
	for _, load := range []func(*request, *storage.PayloadRecord) error{d.loadSenders, d.loadVariants, d.loadDiff, d.loadTriage} {
		if err := load(r, p); err != nil {
			return d, err
		}
	}
	return d, nil
}

func (d *payloadDetail) loadSenders(r *request, p *storage.PayloadRecord) error {
	overrides := fetch.NewOverrides(r.store.Triage)
	shape, err := overrides.Payload(r.Context(), p)
	if err != nil {
		return err
	}
	senders, err := r.store.Search.RecentSenders(r.Context(), p.Hash, senderWindow)
	d.PayloadDetail = view.NewPayloadDetail(shape, senders[:min(len(senders), maxDetailRows)], len(senders))
	for _, sender := range senders {
		d.SendersFrom += sender.Count
	}
	if err != nil || len(senders) == 0 {
		return err
	}
	e, err := r.store.Records.Event(r.Context(), senders[0].LastEvent)
	if err == nil {
		d.Latest = new(view.EventDetail)
		*d.Latest, err = overrides.EventDetail(r.Context(), e)
	}
	return err
}

func (d *payloadDetail) loadVariants(r *request, p *storage.PayloadRecord) error {
	siblings, total, err := r.store.Search.Siblings(r.Context(), &p.Payload, maxDetailRows)
	d.VariantCount = total
	d.Variants = shapeAll(siblings, func(s *search.Sibling) payloadSibling { return payloadSibling(*s) })
	return err
}

func (d *payloadDetail) loadDiff(r *request, p *storage.PayloadRecord) error {
	if r.param("diff") == "" {
		return nil
	}
	other, err := r.payloadNamed(r.param("diff"))
	if err == nil {
		d.Diff = &payloadDiff{other.Hash, listing.Compare(other.Text, p.Text)}
	}
	return err
}

func (d *payloadDetail) loadTriage(r *request, p *storage.PayloadRecord) (err error) {
	if d.Triage, err = r.triageOf("payload", p.Hash.String()); err == nil && p.Analysis.Family != "" {
		d.FamilyTriage, err = r.triageOf("family", p.Analysis.Family)
	}
	return err
}

func downloadPayload(r *request) (attachment, error) {
	p, err := r.payloadNamed(r.PathValue("hash"))
	if err != nil {
		return attachment{}, err
	}
	return inertDownload("payload", p.Hash.String(), []byte(p.Text)), nil
}
