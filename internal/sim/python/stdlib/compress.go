package stdlib

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"hash/adler32"
	"io"

	"antlion/internal/sim/python"
)

const (
	// Go's compressors and bzip2 set up large tables, which are paid for at each use.
	deflaterSize = 1 << 20
	inflaterSize = 48 << 10
	bzip2Size    = 4 << 20
	inflateChunk = 4 << 10
	// inflateSteps is the price of a byte of input, which may be a block with tables of its own.
	inflateSteps  = 4
	maxWindowBits = 15
)

var (
	zlibError   = python.NewType("zlib.error", python.ExceptionType)
	badGzipFile = python.NewType("gzip.BadGzipFile", python.OSError)
)

// An inflater is what zlib.decompressobj returns. It takes a whole stream at once.
type inflater struct{ windowBits int }

func (*inflater) Type() *python.Type { return inflaterType }

func fillGzip(_ *python.Interp, m *python.Module) {
	m.Set("BadGzipFile", badGzipFile)
	m.Functions(python.Natives{
		"decompress": func(in *python.Interp, c python.Call) python.Value {
			return gunzip(in, in.Data(in.Bind(c, "data")[0]))
		},
		"compress": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "data", "compresslevel?", "mtime?")
			return deflate(in, in.Data(args[0]), in.IntOr(args[1], flate.BestCompression), 16+maxWindowBits)
		},
	})
}

func fillBZ2(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"decompress": func(in *python.Interp, c python.Call) python.Value {
			return bunzip(in, in.Data(in.Bind(c, "data")[0]))
		},
	})
}

var inflaterType = partialType("zlib.Decompress").Methods(python.Natives{
	"decompress": func(in *python.Interp, c python.Call) python.Value {
		return inflate(in, in.Data(in.Bind(c, "data", "max_length?")[0]), c.Self.(*inflater).windowBits)
	},
	"flush": func(in *python.Interp, _ python.Call) python.Value { return in.NewBytes(nil) },
})

func fillZlib(_ *python.Interp, m *python.Module) {
	m.Set("error", zlibError)
	m.Set("MAX_WBITS", python.Int(maxWindowBits))
	m.Set("Z_BEST_SPEED", python.Int(flate.BestSpeed))
	m.Set("Z_BEST_COMPRESSION", python.Int(flate.BestCompression))
	m.Set("Z_DEFAULT_COMPRESSION", python.Int(flate.DefaultCompression))
	m.Functions(python.Natives{
		"crc32": checksumCRC32,
		"adler32": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "data", "value?")
			if in.IntOr(args[1], 1) != 1 {
				return in.Gap("zlib.adler32(value)")
			}
			return python.Int(adler32.Checksum(scannedData(in, args[0])))
		},
		"compress": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "data", "level?", "wbits?")
			return deflate(in, in.Data(args[0]), in.IntOr(args[1], flate.DefaultCompression), in.IntOr(args[2], maxWindowBits))
		},
		"decompress": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "data", "wbits?", "bufsize?")
			return inflate(in, in.Data(args[0]), in.IntOr(args[1], maxWindowBits))
		},
		"decompressobj": func(in *python.Interp, c python.Call) python.Value {
			return &inflater{in.IntOr(in.Bind(c, "wbits?", "zdict?")[0], maxWindowBits)}
		},
	})
}

// deflate gives a valid stream, though not the very bytes that zlib would choose.
func deflate(in *python.Interp, data []byte, level, windowBits int) python.Value {
	if level < flate.DefaultCompression || level > flate.BestCompression {
		in.Raise(zlibError, "Bad compression level")
	}
	in.Budget.Alloc(deflaterSize)
	in.Budget.Step(2 * len(data))
	var out bytes.Buffer
	var w io.WriteCloser
	// The level is valid and a Buffer takes any write, so nothing here fails.
	switch level = min(level, flate.BestCompression/2); {
	case windowBits < 0:
		w, _ = flate.NewWriter(&out, level)
	case windowBits > maxWindowBits:
		w, _ = gzip.NewWriterLevel(&out, level)
	default:
		w, _ = zlib.NewWriterLevel(&out, level)
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return in.NewBytes(out.Bytes())
}

// expand reads all of r, paying as it goes. An exploring interpreter keeps what a damaged stream gave.
func expand(in *python.Interp, r io.Reader, compressed int) ([]byte, error) {
	in.Budget.Alloc(inflaterSize)
	in.Budget.Step(inflateSteps * compressed)
	var out bytes.Buffer
	for {
		in.Budget.Alloc(3 * inflateChunk) // the buffer doubles as it grows
		_, err := io.CopyN(&out, r, inflateChunk)
		if errors.Is(err, io.EOF) || err != nil && in.Explore && out.Len() > 0 {
			return out.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
	}
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

func inflate(in *python.Interp, data []byte, windowBits int) python.Value {
	var r io.Reader = bytes.NewReader(data)
	var err error
	decoder := "zlib"
	switch {
	case windowBits < 0:
		r = flate.NewReader(r)
	case windowBits > maxWindowBits && (windowBits < 32 || isGzip(data)):
		decoder = "gzip"
		r, err = gzip.NewReader(r)
	default:
		r, err = zlib.NewReader(r)
	}
	if err == nil {
		data, err = expand(in, r, len(data))
	}
	switch {
	case err == nil:
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		in.Raise(zlibError, "Error -5 while decompressing data: incomplete or truncated stream")
	case errors.Is(err, zlib.ErrHeader), errors.Is(err, gzip.ErrHeader):
		in.Raise(zlibError, "Error -3 while decompressing data: incorrect header check")
	case errors.Is(err, zlib.ErrChecksum), errors.Is(err, gzip.ErrChecksum):
		in.Raise(zlibError, "Error -3 while decompressing data: incorrect data check")
	default:
		in.Raise(zlibError, "Error -3 while decompressing data: invalid block type")
	}
	return decodedBytes(in, decoder, data)
}

func gunzip(in *python.Interp, data []byte) python.Value {
	if len(data) == 0 {
		return in.NewBytes(nil)
	}
	if !isGzip(data) {
		in.Raise(badGzipFile, "Not a gzipped file (%s)", in.Repr(in.NewBytes(data[:min(2, len(data))])))
	}
	return inflate(in, data, 16+maxWindowBits)
}

func bunzip(in *python.Interp, data []byte) python.Value {
	if len(data) == 0 {
		return in.NewBytes(nil)
	}
	in.Budget.Alloc(bzip2Size)
	data, err := expand(in, bzip2.NewReader(bytes.NewReader(data)), len(data))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		in.Raise(python.ValueError, "Compressed data ended before the end-of-stream marker was reached")
	} else if err != nil {
		in.Raise(python.OSError, "Invalid data stream")
	}
	return decodedBytes(in, "bz2", data)
}
