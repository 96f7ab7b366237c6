from nearword_app.cli import main

main()
