package doctor

import (
	"fmt"
	"time"
)

// Forwarding is how a sensor is doing in its fleet.
type Forwarding struct {
	Servers string `json:"servers"`
	Name    string `json:"name"`
	// Acknowledged says that the stream has taken something since the start.
	Acknowledged bool `json:"acknowledged"`
	// Cause is what holds forwarding up, while anything does.
	Cause  string `json:"cause,omitempty"`
	Advice string `json:"advice,omitempty"`
	// Unsent and Oldest are given only while the sensor is held up or well behind.
	Unsent  int64     `json:"unsent,omitempty"`
	Oldest  time.Time `json:"oldest_unsent,omitzero"`
	Dropped int64     `json:"dropped,omitempty"`
}

// checkForwarding has no check for a lone sensor.
func checkForwarding(f *Forwarding) []Check {
	if f == nil {
		return nil
	}
	route := fmt.Sprintf("to %s as %s", f.Servers, f.Name)
	check := Check{"forwarding", OK, "events go " + route, ""}
	switch {
	case f.Cause != "":
		check = Check{"forwarding", Fail, fmt.Sprintf("cannot send %s: %s (%d unsent)", route, f.Cause, f.Unsent),
			"Unsent events are kept, and go once this is put right: " + f.Advice + "."}
	case !f.Acknowledged:
		check = Check{"forwarding", Warn, "nothing has yet been sent " + route, "Try again in a few seconds."}
	case f.Unsent > 0:
		check = Check{"forwarding", Warn, fmt.Sprintf("%d events since %s have yet to go %s", f.Unsent, f.Oldest.Format(time.RFC3339), route),
			"The sensor is catching up. If the number does not fall, its link or the stream is too slow."}
	}
	if f.Dropped == 0 {
		return []Check{check}
	}
	return []Check{check, {"forwarding", Warn, fmt.Sprintf("%d events have been dropped unsent since the database was made", f.Dropped),
		"Raise --max-disk to outlast a longer outage."}}
}
