"""The review desk: its queue, the choices and evidence it shows, and a reviewer's undos and skips."""
