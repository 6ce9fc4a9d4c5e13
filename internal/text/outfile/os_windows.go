package outfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// duplicate opens standard output or standard error a second time. Windows numbers no other descriptor.
func duplicate(fd int, name string) (*os.File, error) {
	stream := map[int]*os.File{1: os.Stdout, 2: os.Stderr}[fd]
	if stream == nil {
		return nil, errors.ErrUnsupported
	}
	var second windows.Handle
	self := windows.CurrentProcess()
	err := windows.DuplicateHandle(self, windows.Handle(stream.Fd()), self, &second, 0, false,
		windows.DUPLICATE_SAME_ACCESS)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(second), name), nil
}

// truncate goes by the name, since a file that was opened for appending may only grow.
func truncate(file *os.File, bytes int64) error { return os.Truncate(file.Name(), bytes) }

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func fileNumber(path string) (number string, exists bool) {
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }() // it was only asked
	var info windows.ByHandleFileInformation
	err = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	return fmt.Sprint(info.VolumeSerialNumber, ":", info.FileIndexHigh, ":", info.FileIndexLow), err == nil
}

func hasEnded(process int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(process))
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer func() { _ = windows.CloseHandle(handle) }() // it was only asked
	state, err := windows.WaitForSingleObject(handle, 0)
	return err == nil && state == windows.WAIT_OBJECT_0
}
