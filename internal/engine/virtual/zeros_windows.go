package virtual

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows counts pages that can be read against the paging file, even if they never are.
const addressSpaceLimit = "the size of the paging file"

func mapZeros(bytes int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(bytes), windows.MEM_RESERVE|windows.MEM_COMMIT,
		windows.PAGE_READONLY)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), bytes), nil
}
