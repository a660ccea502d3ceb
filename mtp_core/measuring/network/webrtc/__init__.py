"""The statistics that a browser keeps of a WebRTC call."""
