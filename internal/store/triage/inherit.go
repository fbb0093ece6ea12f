package triage

import (
	"database/sql"
	"maps"
	"slices"

	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// entries are those about one family. Each maps to whether the family has it only by inheritance.
type entries map[int64]bool

// keptByPayload returns the entries about its former family that a reanalysed payload takes as its own.
// It needs none that still reach it for certain: those given to the very family that it stays in.
func keptByPayload(former entries, moved bool) (kept []int64) {
	for entry, inherited := range former {
		if inherited || moved {
			kept = append(kept, entry)
		}
	}
	return kept
}

// inheritedByFamily returns what a family inherits from those that its payloads came from: the entries that all of
// them have. An entry does not spread to payloads that it was never about.
func inheritedByFamily(own, former entries, allFormers []entries) (kept []int64) {
	candidates := maps.Clone(former)
	maps.Copy(candidates, own)
	for entry := range candidates {
		lacks := func(family entries) bool { _, has := family[entry]; return !has }
		if inherited, has := own[entry]; (inherited || !has) && !slices.ContainsFunc(allFormers, lacks) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// Inherit passes a family's entries on when a newer classifier renames, splits or merges it.
// It is one of [record.Hooks].
func Inherit(tx *db.Tx, r record.Reanalysis) error {
	var anyFamily bool
	err := tx.Row(`SELECT EXISTS (SELECT 1 FROM triage_targets WHERE kind = ?)`, AboutFamily).Scan(&anyFamily)
	if err != nil || !anyFamily || r.OldFamily == "" {
		return err
	}
	formers, err := noteRename(tx, r)
	if err != nil {
		return err
	}
	about := map[string]entries{}
	for _, family := range append(formers, r.Family) {
		if about[family], err = entriesAbout(tx, family); err != nil {
			return err
		}
	}
	const inherit = `INSERT OR IGNORE INTO triage_targets (kind, key, entry, inherited)
		SELECT ?, ?, value, 1 FROM json_each(?)`
	err = tx.Exec(inherit, AboutPayload, r.Hash[:], db.JSONList(keptByPayload(about[r.OldFamily],
		r.Family != r.OldFamily)))
	if err != nil || r.Family == "" {
		return err
	}
	allFormers := make([]entries, len(formers))
	for i, family := range formers {
		allFormers[i] = about[family]
	}
	return tx.ExecEach([]string{
		`DELETE FROM triage_targets WHERE kind = ? AND key = ? AND inherited
			AND entry NOT IN (SELECT value FROM json_each(?))`,
		inherit,
	}, AboutFamily, r.Family, db.JSONList(inheritedByFamily(about[r.Family], about[r.OldFamily], allFormers)))
}

// noteRename returns every family that r's classifier has so far made r's new family from.
func noteRename(tx *db.Tx, r record.Reanalysis) (formers []string, err error) {
	err = tx.Exec(`INSERT OR IGNORE INTO triage_renames VALUES (?, ?, ?)`, r.Version, r.Family, r.OldFamily)
	if err == nil && r.Family == "" {
		return []string{r.OldFamily}, nil // no family is to inherit from the others
	} else if err == nil {
		err = tx.Each(db.Values(&formers),
			`SELECT former FROM triage_renames WHERE version = ? AND family = ?`, r.Version, r.Family)
	}
	return formers, err
}

func entriesAbout(tx *db.Tx, family string) (entries, error) {
	found := entries{}
	return found, tx.Each(func(rows *sql.Rows) error {
		var entry int64
		var inherited bool
		err := rows.Scan(&entry, &inherited)
		found[entry] = inherited
		return err
	}, `SELECT entry, inherited FROM triage_targets WHERE kind = ? AND key = ?`, AboutFamily, family)
}
