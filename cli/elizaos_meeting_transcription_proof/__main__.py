from elizaos_meeting_transcription_proof.cli import main

raise SystemExit(main())
