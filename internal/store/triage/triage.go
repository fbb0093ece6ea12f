// Package triage keeps what people have said: tags, notes, overrides, saved searches and address lists.
package triage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// A Store holds triage entries.
type Store struct {
	db      *db.DB
	records *record.Store
}

// New returns those of a database.
func New(d *db.DB, records *record.Store) *Store { return &Store{d, records} }

// The actions of a [TriageEntry].
const (
	TriageTag      = "tag"
	TriageNote     = "note"
	TriageOverride = "override"
	TriageSearch   = "search"
	TriageList     = "list"
)

// What a tag, note or override can be about.
const (
	AboutPayload = "payload"
	AboutFamily  = "family"
	AboutSource  = "source"
)

// The values of an override.
const (
	RuledHarmless = "harmless"
	RuledExploit  = "exploit"
)

// Lengths in characters.
const (
	maxTriageName = 64
	maxTriageText = 4096
)

// A tag or label must be one word of a query.
var triageWord = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)

// A TriageEntry is one thing that a person has said.
type TriageEntry struct {
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	Author string    `json:"author"`
	Action string    `json:"action"`
	// Kind is empty for a search or list, whose Subject is its name.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	// Value is the tag, note, ruling or query, or says how long the list is.
	Value  string `json:"value"`
	Reason string `json:"reason"`
	// InForce says that it is neither undone nor replaced.
	InForce    bool      `json:"in_force"`
	UndoneAt   time.Time `json:"undone_at,omitzero"`
	UndoneBy   string    `json:"undone_by,omitempty"`
	UndoReason string    `json:"undo_reason,omitempty"`
}

// A TriageError says why a change was refused, in words for its author.
type TriageError string

func (e TriageError) Error() string { return string(e) }

func refuseTriage(format string, args ...any) error { return TriageError(fmt.Sprintf(format, args...)) }

// Add records a tag, note, override or saved search. A payload or family
// may be named by its start. The entry replaces an earlier override of the same
// subject, or search of the same name, until it is undone.
func (s *Store) Add(ctx context.Context, e TriageEntry) (TriageEntry, error) {
	e.Subject, e.Value = strings.TrimSpace(e.Subject), strings.TrimSpace(strings.ReplaceAll(e.Value, "\r\n", "\n"))
	if err := e.checkValue(); err != nil {
		return e, err
	}
	if e.Action == TriageSearch {
		e.Kind = ""
		return s.recordTriage(ctx, e, func(*db.Tx, int64) error { return nil })
	}
	target, err := s.findTarget(ctx, e.Kind, e.Subject)
	if err != nil {
		return e, err
	}
	e.Subject = target.name
	return s.recordTriage(ctx, e, func(tx *db.Tx, id int64) error {
		return tx.Exec(`INSERT INTO triage_targets (kind, key, entry) VALUES (?, ?, ?)`, e.Kind, target.key, id)
	})
}

func (e *TriageEntry) checkValue() (err error) {
	switch e.Action {
	case TriageTag:
		e.Value, err = checkTriageWord("tag", e.Value)
		return err
	case TriageNote:
		return checkTriageText("note", e.Value, 1, maxTriageText)
	case TriageSearch:
		return errors.Join(checkTriageText("name", e.Subject, 1, maxTriageName), checkTriageText("query", e.Value, 1,
			maxTriageText))
	case TriageOverride:
		if e.Value = strings.ToLower(e.Value); e.Value != RuledHarmless && e.Value != RuledExploit {
			return refuseTriage("an override is harmless or exploit, not %.40q", e.Value)
		}
		if strings.TrimSpace(e.Reason) == "" {
			return refuseTriage("an override needs a reason")
		}
		return nil
	}
	return refuseTriage("unknown action %.40q", e.Action)
}

func checkTriageText(what, text string, least, most int) error {
	switch n := utf8.RuneCountInString(text); {
	case n < least:
		return refuseTriage("the %s is empty", what)
	case n > most:
		return refuseTriage("the %s has %d characters, and the limit is %d", what, n, most)
	}
	return nil
}

func checkTriageWord(what, word string) (string, error) {
	word = strings.ToLower(strings.TrimSpace(word))
	err := checkTriageText(what, word, 1, maxTriageName)
	if err == nil && !triageWord.MatchString(word) {
		err = refuseTriage("%q is not a %s: use one word of letters, digits and . _ -, such as red-team", word, what)
	}
	return word, err
}

// slot is what the entries that replace one another have in common.
func (e *TriageEntry) slot() sql.NullString {
	parts := []string{e.Action, e.Kind, e.Subject}
	if e.Action == TriageTag {
		parts = append(parts, e.Value)
	}
	return sql.NullString{String: strings.Join(parts, " "), Valid: e.Action != TriageNote}
}

func (s *Store) recordTriage(
	ctx context.Context, e TriageEntry, link func(tx *db.Tx, id int64) error,
) (TriageEntry, error) {
	e.Author, e.Reason = strings.TrimSpace(e.Author), strings.TrimSpace(e.Reason)
	if err := checkSignature(e.Author, e.Reason); err != nil {
		return e, err
	}
	err := s.db.Write(ctx, func(tx *db.Tx) (err error) {
		if e.Action == TriageTag { // given twice, it would take two undos to remove
			err := tx.Row(`SELECT id FROM triage WHERE slot = ? AND in_force`, e.slot()).Scan(&e.ID)
			if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		e.ID, err = tx.Insert(`INSERT INTO triage (time, author, action, kind, subject, value, reason, slot)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			time.Now().UnixMicro(), e.Author, e.Action, e.Kind, e.Subject, e.Value, e.Reason, e.slot())
		if err != nil {
			return err
		}
		if err := link(tx, e.ID); err != nil {
			return err
		}
		return settleSlot(tx, e.ID)
	})
	if err != nil {
		return e, fmt.Errorf("save the %s: %w", e.Action, err)
	}
	return s.triageEntry(ctx, e.ID)
}

func checkSignature(author, reason string) error {
	return errors.Join(checkTriageText("author", author, 1, maxTriageName), checkTriageText("reason", reason, 0,
		maxTriageText))
}

// settleSlot leaves in force the latest entry in id's slot that is not undone.
func settleSlot(tx *db.Tx, id int64) error {
	err := tx.Exec(`
		UPDATE triage SET in_force = id IS (SELECT max(id) FROM triage t WHERE t.slot = triage.slot
			AND t.undone_at IS NULL)
		WHERE slot = (SELECT slot FROM triage WHERE id = ?)`, id)
	if err != nil {
		return err
	}
	return settleRanges(tx, id)
}

// Undo withdraws an entry, which brings back the one that it replaced.
func (s *Store) Undo(ctx context.Context, id int64, author, reason string) (TriageEntry, error) {
	author, reason = strings.TrimSpace(author), strings.TrimSpace(reason)
	e, err := s.triageEntry(ctx, id)
	if err = errors.Join(err, checkSignature(author, reason)); err != nil {
		return e, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error { return undo(tx, id, author, reason) })
	if errors.As(err, new(TriageError)) {
		return e, err
	}
	if err != nil {
		return e, fmt.Errorf("undo entry %d: %w", id, err)
	}
	return s.triageEntry(ctx, id)
}

func undo(tx *db.Tx, id int64, author, reason string) error {
	var undoneBy string
	if err := tx.Row(`SELECT undone_by FROM triage WHERE id = ?`, id).Scan(&undoneBy); err != nil {
		return err
	}
	if undoneBy != "" {
		return refuseTriage("entry %d was already undone by %s", id, undoneBy)
	}
	err := tx.Exec(`UPDATE triage SET in_force = 0, undone_at = ?, undone_by = ?, undo_reason = ? WHERE id = ?`,
		time.Now().UnixMicro(), author, reason, id)
	if err != nil {
		return err
	}
	return settleSlot(tx, id)
}
