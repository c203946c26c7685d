from setphrase.cli.main import main

main()
