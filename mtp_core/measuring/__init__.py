"""Network, audio-visual, latency and voice-profile numbers: tables in, metrics out."""
