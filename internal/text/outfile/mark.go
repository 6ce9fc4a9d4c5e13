package outfile

import (
	"errors"
	"hash/crc32"
	"io"
	"os"
)

// NoStep stands for the step of a line that has none, and for the last step of a file that has no frame.
const NoStep = -1

// Mark is how far a file had grown when a restart was written.
type Mark struct {
	File  string `json:"file"` // as the input spells it, with the rank filled in
	Step  int64  `json:"step"` // of its last frame
	Bytes int64  `json:"bytes"`
	// Sum is the CRC-32 of its last bytes, which tells it from another file of that name.
	Sum uint32 `json:"sum"`
}

// Mark puts the open file on the disk, and returns its length and sum. It returns nil for a stream.
func (f *Frames) Mark() (*Mark, error) {
	if f.file == nil || f.stream {
		return nil, nil
	}
	info, err := f.file.Stat()
	if err = errors.Join(err, f.file.Sync()); err != nil {
		return nil, err
	}
	sum, err := sumBefore(f.path, info.Size())
	if err != nil {
		return nil, nil //nolint:nilerr // a file that was moved away or cannot be read is no reason to lose the restart
	}
	return &Mark{Bytes: info.Size(), Sum: sum}, nil
}

// Fits reports whether a file still starts as it did at the mark. A nil mark fits none.
func (m *Mark) Fits(path string) bool {
	if m == nil || m.Bytes < 0 || IsStream(path) {
		return false
	}
	sum, err := sumBefore(path, m.Bytes)
	return err == nil && sum == m.Sum
}

func sumBefore(path string, end int64) (uint32, error) {
	const summed = 1 << 16
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	last := make([]byte, min(end, summed))
	_, err = io.ReadFull(io.NewSectionReader(file, end-int64(len(last)), summed), last)
	return crc32.ChecksumIEEE(last), errors.Join(err, file.Close())
}
