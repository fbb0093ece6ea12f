package view

import (
	"strconv"
	"time"

	"antlion/internal/store/inbox"
)

// Rejection is a message that a collector set aside, in JSON.
type Rejection struct {
	Time        time.Time `json:"time"`
	Sensor      string    `json:"sensor"`
	Subject     string    `json:"subject"`
	StreamSeq   uint64    `json:"stream_seq"`
	Reason      string    `json:"reason"`
	Size        int       `json:"size"`
	Start       string    `json:"start"`
	StartBase64 []byte    `json:"start_base64,omitempty"`
}

// NewRejection returns the JSON shape of r.
func NewRejection(r inbox.Rejection) Rejection {
	return Rejection{r.Time, r.Sensor, r.Subject, r.StreamSeq, r.Reason, r.Size, string(r.Start), exact(string(r.Start))}
}

// NewRejectionTable returns a table with a row for each message.
func NewRejectionTable(s *Screen) *Table[inbox.Rejection] {
	type row = inbox.Rejection
	return &Table[row]{screen: s, columns: []column[row]{
		{title: "TIME (UTC)", cell: func(r row) string { return timestamp(r.Time) }},
		{title: "SENSOR", cell: func(r row) string { return r.Sensor }},
		{title: "SEQ", cell: func(r row) string { return strconv.FormatUint(r.StreamSeq, 10) }},
		{title: "SUBJECT", cell: func(r row) string { return r.Subject }, elastic: true, spare: 1},
		{title: "REASON", cell: func(r row) string { return r.Reason }, elastic: true},
		{title: "START", cell: func(r row) string { return excerpt(string(r.Start)) }, elastic: true, spare: 2},
	}}
}
