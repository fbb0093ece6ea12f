package intake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/fleet/wire"
	"antlion/internal/personas"
	"antlion/internal/store/record"
	"antlion/internal/store/sensors"
	"antlion/internal/text/inert"
	"antlion/storage"
)

const (
	importBatch      = 500
	importBatchBytes = 4 << 20
	// A folder may be a collector's, so it may name many sensors.
	maxImportedSensors = 1000
	maxSensorName      = 255
	// maxReasons bounds the skipped events that a report explains.
	maxReasons = 10
)

// A Report says how far an import has come.
type Report struct {
	Total   int      `json:"events"`
	Added   int      `json:"added"`
	Present int      `json:"already_present"`
	Skipped int      `json:"skipped"`
	Sensors []string `json:"sensors"`
	// Reasons are those of the first skipped events.
	Reasons []string `json:"skip_reasons"`
}

// Done counts the events that have been dealt with.
func (r Report) Done() int { return r.Added + r.Present + r.Skipped }

func (r *Report) skip(seq int64, why error) {
	if r.Skipped++; len(r.Reasons) < maxReasons {
		r.Reasons = append(r.Reasons, fmt.Sprintf("event number %d: %.300s", seq, why.Error()))
	}
}

// A Source is the data folder that an import reads.
type Source struct {
	Secret  []byte
	Records *record.Store
	Sensors *sensors.Store
}

// An importer reads one source from start to end.
type importer struct {
	*Intake
	source Source
	report Report
	after  int64
	// singly is how many more events to read one at a time, after a page that could not be read.
	singly int
}

// Import adds all of source's events, and tells progress after each commit. It
// trusts source no more than a sensor's messages. If it is stopped, what it added stays.
func (in *Intake) Import(ctx context.Context, source Source, progress func(Report)) (_ Report, err error) {
	im := importer{Intake: in, source: source, report: Report{Sensors: []string{}, Reasons: []string{}}}
	if im.report.Total, err = source.Records.EventTotal(ctx); err != nil {
		return im.report, err
	}
	for err == nil {
		progress(im.report)
		err = im.page(ctx)
	}
	if !errors.Is(err, storage.ErrNotFound) {
		return im.report, err
	}
	if lost := im.report.Total - im.report.Done(); lost > 0 {
		im.report.Skipped += lost
		im.report.Reasons = append(im.report.Reasons, fmt.Sprintf("%d with parts missing from the database", lost))
	}
	return im.report, nil
}

// page fails with [storage.ErrNotFound] after the last one.
func (im *importer) page(ctx context.Context) error {
	events, err := im.read(ctx)
	if err != nil {
		return err
	}
	checked, faults := make([]*capture.Event, len(events)), make([]error, len(events))
	inParallel(runtime.GOMAXPROCS(0), len(events), func(_, i int) { checked[i], faults[i] = asIfSent(&events[i]) })
	var batch []*capture.Event
	for i, e := range checked {
		switch {
		case faults[i] != nil:
			im.report.skip(events[i].Seq, faults[i])
		case slices.Contains(im.report.Sensors, e.Sensor):
			batch = append(batch, e)
		case len(im.report.Sensors) == maxImportedSensors:
			im.report.skip(events[i].Seq, fmt.Errorf("its sensor is past the limit of %d in one folder", maxImportedSensors))
		default:
			if err := im.introduce(ctx, e.Sensor); err != nil {
				return err
			}
			batch = append(batch, e)
		}
	}
	added, err := im.Add(ctx, batch)
	if err == nil {
		im.report.Added += added
		im.report.Present += len(batch) - added
	}
	return err
}

// read returns the next events, or none while it gets past one that cannot be read.
func (im *importer) read(ctx context.Context) ([]capture.Event, error) {
	next, size, err := im.source.Records.NextEvent(ctx, im.after)
	if err != nil {
		return nil, err
	}
	if size > wire.MaxEventSize {
		im.report.skip(next, fmt.Errorf("%d bytes is past the limit of %d", size, wire.MaxEventSize))
		im.after = next
		return nil, nil
	}
	limit := importBatch
	if im.singly > 0 {
		limit, im.singly = 1, im.singly-1
	}
	events, err := im.source.Records.WholeEventsAfter(ctx, im.after, limit, importBatchBytes)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && limit > 1:
		im.singly = importBatch
	case err != nil:
		im.report.skip(next, err)
		im.after = next
	case len(events) == 0:
		return nil, storage.ErrNotFound
	default:
		im.after = max(next, events[len(events)-1].Seq)
	}
	return events, nil
}

// introduce stores what would unmask a sensor, before any of its events can be published.
func (im *importer) introduce(ctx context.Context, sensor string) error {
	im.report.Sensors = append(im.report.Sensors, sensor)
	if bytes.Equal(im.source.Secret, im.config.Store.Secret()) {
		return nil // the folder's own backup
	}
	secrets, err := im.source.Sensors.SecretsOf(ctx, sensor)
	if err != nil {
		return err
	}
	secrets.Keys = append(secrets.Keys, personas.Redaction().Own(im.source.Secret, config.Settings{}).Keys...)
	return im.config.Store.Parts().Sensors.SaveStatus(ctx, sensors.SensorStatus{Name: sensor,
		Origin: sensors.SensorImported, Secrets: secrets})
}

// asIfSent takes an event through the fleet's format, and so through all its checks.
func asIfSent(e *capture.Event) (*capture.Event, error) {
	// A lone sensor's name need not fit in a subject.
	const standIn = "import"
	if e.Sensor == "" || len(e.Sensor) > maxSensorName || inert.Line(e.Sensor) != e.Sensor {
		return nil, fmt.Errorf("sensor: want 1 to %d bytes of printable text, not %.40q", maxSensorName, e.Sensor)
	}
	messages, err := wire.Encode(standIn, e, wire.MaxEventSize)
	if err != nil {
		return nil, err
	}
	var parts [][]byte
	for _, m := range messages {
		parts = append(parts, m.Data)
	}
	checked, err := wire.Join(standIn, parts, personas.Endpoints())
	if err != nil {
		return nil, err
	}
	checked.Sensor = e.Sensor
	return checked, nil
}
