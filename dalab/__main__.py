from dalab.cli import main

main()
