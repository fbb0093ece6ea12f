package view

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/search"
)

// Leak is the event that gave a used honeytoken away, in JSON.
type Leak struct {
	Token      string     `json:"honeytoken"`
	Event      uuid.UUID  `json:"event"`
	Time       time.Time  `json:"time"`
	Source     netip.Addr `json:"source_ip"`
	Sensor     string     `json:"sensor"`
	Persona    string     `json:"persona"`
	Planted    bool       `json:"planted"`
	Recipients int        `json:"recipients"`
	MadeWith   string     `json:"made_with,omitempty"`
	MadeIn     uuid.UUID  `json:"made_in_event,omitzero"`
}

// TokenUse is a visitor's first use of a honeytoken, in JSON.
type TokenUse struct {
	Token   string     `json:"honeytoken"`
	Event   uuid.UUID  `json:"event"`
	Time    time.Time  `json:"time"`
	Source  netip.Addr `json:"source_ip"`
	Leak    string     `json:"leak_event"`
	MadeKey string     `json:"made_key,omitempty"`
}

func newTokenUse(u search.TokenUse) TokenUse {
	use := TokenUse{Token: u.Token, Event: u.Event, Time: u.Time, Source: u.Source, MadeKey: u.MadeKey}
	if u.Leak != uuid.Nil {
		use.Leak = u.Leak.String()
	}
	return use
}

// provenance says where a token that e used came from.
func provenance(e *capture.Event, token string) string {
	if stolen := e.MadeWith[token]; stolen != "" {
		return "made with the stolen " + stolen + ", " + theft(e, token)
	}
	return theft(e, token)
}

func theft(e *capture.Event, token string) string {
	for _, l := range e.Leaks {
		if l.Token != token {
			continue
		}
		text := fmt.Sprintf("leaked %s UTC to %s on %s by event %s", timestamp(l.Time), l.Source, l.Persona, l.Event)
		if l.Sensor != e.Sensor {
			text += " at sensor " + l.Sensor
		}
		switch {
		case l.Planted:
			text += " (the likeliest leak: planted, and given to " + Count(l.Recipients, "visitor") + " by then)"
		case l.Recipients > 1:
			text += " (the likeliest leak: given to " + Count(l.Recipients, "visitor") + " by then)"
		}
		return text
	}
	return "no known leak"
}

func (s *Screen) honeytokens(e *capture.Event, uses []search.TokenUse) {
	for _, token := range e.TokensUsed {
		s.field("Token used", token)
		s.field("", provenance(e, token))
		for _, l := range e.Leaks {
			if l.Token == token && l.MadeIn != uuid.Nil {
				s.field("", "made in event "+l.MadeIn.String())
			}
		}
	}
	for _, token := range e.TokensIssued {
		s.field("Token given", token)
		if stolen := e.MadeWith[token]; stolen != "" {
			s.field("", "made with the stolen "+stolen)
		}
		for _, use := range uses {
			if use.Token != token {
				continue
			}
			text := fmt.Sprintf("used %s UTC by %s in event %s", timestamp(use.Time), use.Source, use.Event)
			if use.Leak != e.ID && use.Leak != uuid.Nil {
				text += " (linked to the leak in " + use.Leak.String()[:shortID] + ")"
			}
			if use.MadeKey != "" {
				text += ", through " + use.MadeKey + ", which was made with it"
			}
			s.field("", text)
		}
	}
}
