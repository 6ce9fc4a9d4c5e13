package device

// WithSpare adds room to a size, so that ordinary fluctuations do not reallocate.
func WithSpare(n int) int { return (n + n/16 + 127) &^ 63 }

// Resized returns buffer at a new length, or a larger replacement with no contents.
func Resized(memory Memory, buffer Buffer, bytes int) Buffer {
	if bytes <= buffer.Cap() {
		return buffer.First(bytes)
	}
	memory.Free(buffer)
	return memory.Alloc(WithSpare(bytes)).First(bytes)
}
