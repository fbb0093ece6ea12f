package capture

import (
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// A VisitID names, within one store, a run of events from one visitor.
type VisitID int64

// String gives a form such as v12, which no hash or event id starts with.
func (id VisitID) String() string { return "v" + strconv.FormatInt(int64(id), 10) }

// MarshalText writes the same as String.
func (id VisitID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// ParseVisitID reads what [VisitID.String] writes.
func ParseVisitID(text string) (VisitID, bool) {
	digits, marked := strings.CutPrefix(strings.ToLower(text), "v")
	n, err := strconv.ParseUint(digits, 10, 63)
	return VisitID(n), marked && err == nil
}

// A Leak is the earlier event that gave a honeytoken away.
type Leak struct {
	Token   string
	Event   uuid.UUID
	Time    time.Time
	Source  netip.Addr
	Sensor  string
	Persona string
	// Planted says that the token is the operator's own, the same for every visitor.
	Planted bool
	// Recipients is how many visitors had been given it. Past one, the event is a best guess.
	Recipients int
	// MadeWith is as in [Event]. If it is set, the rest tells of that stolen token's leak,
	// and MadeIn is the event that made Token, if the store has it.
	MadeWith string
	MadeIn   uuid.UUID
}
