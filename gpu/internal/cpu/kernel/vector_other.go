//go:build (!amd64 && !arm64) || purego

package kernel

func vectorFamilies() []Family { return nil }
