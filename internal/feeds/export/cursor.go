package export

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"antlion/internal/feeds/format"
	"antlion/internal/text/textfile"
	"antlion/internal/view"
	"antlion/storage"
)

// maxCursorSize is far more than a cursor takes.
const maxCursorSize = 4 << 10

// An eventCursor is the content of a --cursor file.
type eventCursor struct {
	Database string `json:"database"`
	Seq      int64  `json:"seq"`
	// Event is the id at Seq, which differs once a restored backup has grown past it.
	Event string `json:"event"`
}

func cursorAt(ctx context.Context, store *storage.Store, seq int64) (eventCursor, error) {
	mac := hmac.New(sha256.New, store.Secret())
	mac.Write([]byte("export cursor"))
	c := eventCursor{Database: hex.EncodeToString(mac.Sum(nil)[:8]), Seq: seq}
	events, err := store.EventsAfter(ctx, seq-1, 1)
	if len(events) == 1 && events[0].Seq == seq {
		c.Event = events[0].ID.String()
	}
	return c, err
}

// lockCursor keeps other exports off a cursor until the file it returns is closed. The lock is
// on a file beside the cursor, since each save replaces that; the kernel lets go however the process ends.
func lockCursor(path string) (*os.File, error) {
	if !isReplaceable(path) {
		return nil, fmt.Errorf("%s is not a cursor file: name a regular file", path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	lock, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_RDWR, privateFile)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = lock.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("the cursor %s is in use by another export: "+
				"stop that one, or give each its own cursor", path)
		}
		return nil, fmt.Errorf("lock the cursor %s: %w", path, err)
	}
	return lock, nil
}

// loadCursor returns zero if there is no file yet.
func loadCursor(ctx context.Context, store *storage.Store, path string) (int64, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxCursorSize))
	if err != nil || len(content) == 0 {
		return 0, err
	}
	const restart = "remove it to start from the first event"
	var saved eventCursor
	text, err := textfile.Decode(content)
	if err != nil || json.Unmarshal([]byte(text), &saved) != nil || saved.Database == "" || saved.Seq < 0 {
		return 0, fmt.Errorf("%s is not a cursor file: name another, or %s", path, restart)
	}
	here, err := cursorAt(ctx, store, saved.Seq)
	last, lastErr := store.LastSeq(ctx)
	switch err = errors.Join(err, lastErr); {
	case err != nil:
		return 0, err
	case here.Database != saved.Database:
		return 0, fmt.Errorf("the cursor %s is from another database: check --data, or %s", path, restart)
	case saved.Seq > last || here.Event != "" && here.Event != saved.Event:
		return 0, fmt.Errorf("the cursor %s is at an event that this database lacks, as after a restore: %s",
			path, restart)
	}
	return saved.Seq, nil
}

func (j Job) saveCursor(ctx context.Context, store *storage.Store, seq int64) error {
	if j.Cursor == "" {
		return nil
	}
	c, err := cursorAt(context.WithoutCancel(ctx), store, seq)
	if err != nil {
		return err
	}
	return replaceFile(j.Cursor, privateFile, func(w io.Writer) error { return view.WriteJSON(w, c) })
}

// stream moves the cursor only past lines that have left, so a crash can repeat events but loses none.
func (j Job) stream(ctx context.Context, e format.Export) error {
	store := e.Feed.Store
	after, flags := int64(0), os.O_CREATE|os.O_TRUNC
	if j.Cursor != "" {
		lock, err := lockCursor(j.Cursor)
		if err != nil {
			return err
		}
		defer lock.Close()
		if after, err = loadCursor(ctx, store, j.Cursor); err != nil {
			return err
		}
		// A cursor that cannot be saved is found before anything is sent.
		if err := j.saveCursor(ctx, store, after); err != nil {
			return err
		}
		flags = os.O_CREATE | os.O_APPEND
	}
	return j.inPlace(flags, func(w io.Writer) error {
		screen, onDisk := view.NewScreen(w), !j.toStdout() && isReplaceable(j.Out)
		if onDisk && endsMidLine(j.Out) {
			fmt.Fprintln(screen)
		}
		step := func() error {
			last, readErr := j.Format.Resume(ctx, e, screen, after)
			err := screen.Flush()
			if file, ok := w.(*os.File); ok && onDisk && err == nil && last > after {
				err = file.Sync()
			}
			if err == nil && last > after {
				after, err = last, j.saveCursor(ctx, store, last)
			}
			return cmp.Or(err, ctx.Err(), readErr)
		}
		if j.Follow {
			return screen.Follow(ctx, step)
		}
		return step()
	})
}

// endsMidLine finds what a killed export leaves, which would spoil the next line.
func endsMidLine(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	if _, err = file.Seek(-1, io.SeekEnd); err == nil {
		_, err = file.Read(last[:])
	}
	return err == nil && last[0] != '\n'
}
