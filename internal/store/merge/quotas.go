package merge

import (
	"net/netip"
	"slices"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// Retention never removes a listener or a plain outcome, so a sensor that made them up
// could fill the disk budget for good. Past a quota its events lose detail, but are kept.
const (
	// Past maxListeners a new listener loses its address, and past sparePersonas more its persona too.
	maxListeners  = 4096
	sparePersonas = 64
	// maxFindingBytes bounds the lists of findings in the outcomes that one sensor adds.
	maxFindingBytes = 1 << 20
	// pastQuota stands in for a persona or for findings.
	pastQuota = "other"
)

// holdToQuotas may change e, but no list that a copy of it shares.
func holdToQuotas(tx *db.Tx, e *capture.Event) error {
	if err := limitListeners(tx, e); err != nil {
		return err
	}
	return limitFindings(tx, e)
}

func limitListeners(tx *db.Tx, e *capture.Event) error {
	known, err := record.KnowsListener(tx, e)
	if err != nil || known {
		return err
	}
	var held int
	if err := tx.Row(`SELECT count(*) FROM listeners WHERE sensor = ?`, e.Sensor).Scan(&held); err != nil ||
		held < maxListeners {
		return err
	}
	e.Local = netip.AddrPort{}
	if known, err = record.KnowsListener(tx, e); !known && held >= maxListeners+sparePersonas {
		e.Persona = pastQuota
	}
	return err
}

func limitFindings(tx *db.Tx, e *capture.Event) error {
	if len(e.Findings) == 0 {
		return nil
	}
	if known, err := record.KnowsFindings(tx, e); err != nil || known {
		return err
	}
	var held int
	key := "findings of " + e.Sensor
	if err := tx.Row(`SELECT ifnull((SELECT value FROM meta WHERE key = ?), 0)`, key).Scan(&held); err != nil {
		return err
	}
	if total := held + len(db.JSONList(e.Findings)); total <= maxFindingBytes {
		return tx.Exec(`INSERT OR REPLACE INTO meta (key, value) VALUES (?, ?)`, key, total)
	}
	blurFindings(e)
	return nil
}

// blurFindings leaves one finding that says only how severe they were, and whether a key was stolen.
func blurFindings(e *capture.Event) {
	given := e.Findings
	e.Findings = []capture.Finding{{Name: pastQuota, Severity: e.Severity}}
	if slices.ContainsFunc(given, func(f capture.Finding) bool { return f.Name == capture.FindingStolenKey }) {
		e.Findings[0].Name = capture.FindingStolenKey
	}
	e.CVEs = slices.DeleteFunc(slices.Clone(e.CVEs), func(cve string) bool {
		return slices.ContainsFunc(given, func(f capture.Finding) bool { return f.CVE == cve })
	})
}
