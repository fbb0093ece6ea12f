package record

import (
	"crypto/sha256"
	"net/netip"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/db"
)

// Traffic repeats itself, so events refer to these rows and share them.
var (
	distinctBlobs = db.Distinct{
		Find:   `SELECT id FROM blobs WHERE sha256 = ?`,
		Insert: `INSERT INTO blobs (sha256, data) VALUES (?, ?)`}
	distinctHeads = db.Distinct{
		Find: `SELECT id FROM heads WHERE sha256 = ?`,
		Insert: `INSERT INTO heads (sha256, method, target, path, user_agent, header_order, data)
			VALUES (?, ?, ?, ?, ?, ?, coalesce(?, x''))`}
	distinctListeners = db.Distinct{
		Find:   `SELECT id FROM listeners WHERE sensor = ? AND persona = ? AND ip = coalesce(?, x'') AND port = ?`,
		Insert: `INSERT INTO listeners (sensor, persona, ip, port) VALUES (?, ?, coalesce(?, x''), ?)`}
	distinctSources = db.Distinct{
		Find: `SELECT id FROM sources WHERE ip = ? AND country = ? AND city = ? AND latitude = ? AND longitude = ?
			AND asn = ? AND org = ?`,
		Insert: `INSERT INTO sources (ip, country, city, latitude, longitude, asn, org) VALUES (?, ?, ?, ?, ?, ?, ?)`}
	distinctFields = db.Distinct{
		Find:   `SELECT id FROM fields WHERE name = ?`,
		Insert: `INSERT INTO fields (name) VALUES (?)`}
	distinctCredentials = db.Distinct{
		Find:   `SELECT id FROM credentials WHERE kind = ? AND username = ? AND secret = ?`,
		Insert: `INSERT INTO credentials (kind, username, secret) VALUES (?, ?, ?)`}
	distinctHoneytokens = db.Distinct{
		Find:   `SELECT id FROM honeytokens WHERE value = ?`,
		Insert: `INSERT INTO honeytokens (value) VALUES (?)`}
)

// The keys under which their rows are cached.
type (
	blobKey       capture.Hash
	headKey       capture.Hash
	credentialKey [3]capture.Hash
	fieldKey      string
	honeytokenKey string
	listenerKey   struct {
		sensor, persona string
		addr            netip.AddrPort
	}
	sourceKey struct {
		addr netip.Addr
		geo  geo.Location
	}
)

// A blob is hashed by the caller, to keep that work off the one writer.
type blob struct {
	hash capture.Hash
	data []byte
}

func newBlob(data []byte) blob { return blob{sha256.Sum256(data), data} }

// id is zero for an empty blob.
func (b blob) id(tx *db.Tx) (int64, error) {
	if len(b.data) == 0 {
		return 0, nil
	}
	return db.Intern(tx, distinctBlobs, blobKey(b.hash), b.columns)
}

func (b blob) columns() []any { return []any{b.hash[:], b.data} }

func (l listenerKey) columns() []any {
	return []any{l.sensor, l.persona, db.AddrBytes(l.addr.Addr()), l.addr.Port()}
}

func (s sourceKey) columns() []any {
	return []any{db.AddrBytes(s.addr), s.geo.Country, s.geo.City, s.geo.Latitude, s.geo.Longitude, s.geo.ASN, s.geo.Org}
}

// KnowsListener reports whether an event has arrived where e did.
func KnowsListener(tx *db.Tx, e *capture.Event) (bool, error) {
	l := listenerKey{e.Sensor, e.Persona, e.Local}
	id, err := db.Find(tx, distinctListeners, l, l.columns)
	return id != 0, err
}
