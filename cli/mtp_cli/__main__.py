from mtp_cli.app import main

main()
