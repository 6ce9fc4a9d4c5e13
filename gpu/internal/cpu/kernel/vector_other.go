//go:build !amd64 || purego

package kernel

func vectorFamilies() []Family { return nil }
