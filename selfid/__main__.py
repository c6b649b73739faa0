from selfid.cli import main

main()
